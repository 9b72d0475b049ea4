from django.test import Client

from runs.views import home


def test_an_unknown_host_name_is_told_which_setting_allows_it(pages):
    response = pages.get("/", headers={"host": "swarm.example.com"})
    assert (response.status_code, "SWARMWEB_ALLOWED_HOSTS" in response.text) == (400, True)


def test_a_form_without_its_token_says_what_to_do(admin):
    response = Client(enforce_csrf_checks=True).post("/sign-in/")
    assert (response.status_code, "reload the page" in response.text) == (403, True)


def test_a_fault_gets_a_page_that_says_where_to_look(pages, monkeypatch):
    monkeypatch.setattr(home, "render", None)
    pages.raise_request_exception = False
    response = pages.get("/")
    assert (response.status_code, "in the server’s log" in response.text) == (500, True)
