import pytest

from swarmweb.accounts.models import SignInLink


@pytest.mark.parametrize(
    "url", ["/", "/runs/", "/runs/new/", "/runs/any/", "/admin/", "/api/docs", "/api/openapi.json"]
)
def test_every_page_needs_a_sign_in(client, admin, url):
    assert client.get(url, follow=True).request["PATH_INFO"] == "/sign-in/"


def test_the_health_check_needs_none(client, admin):
    assert client.get("/healthz").status_code == 200


def test_the_first_admin_has_no_password_and_a_link_works_once(client, admin):
    link = f"/sign-in/{SignInLink.issue(admin)}/"
    assert not admin.has_usable_password()
    assert client.get(link).url == "/"
    client.logout()
    assert "has been used" in client.get(link, follow=True).text
