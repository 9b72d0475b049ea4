import re
from datetime import timedelta

from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from runs.models import Dataset
from runs.models.access import role_of, visible_datasets
from swarmweb.accounts.models import SignInAttempt
from tests.support.api import Api
from tests.support.maps import FIVE_TICKETS
from tests.support.people import api_of, pages_of

PASSWORD = "a long way round"


def sign_in(password, address="127.0.0.1"):
    return Client(REMOTE_ADDR=address).post("/sign-in/", {"username": "member", "password": password})


def test_guessing_is_throttled_without_locking_the_owner_out(member):
    member.set_password(PASSWORD)
    member.save()
    assert all("correct username" in sign_in("guess").text for _ in range(5))
    assert "Too many" in sign_in(PASSWORD).text
    assert sign_in(PASSWORD, "127.0.0.2").status_code == 302
    SignInAttempt.objects.update(at=timezone.now() - timedelta(minutes=16))
    assert sign_in(PASSWORD).status_code == 302


def test_a_viewer_makes_lists_and_revokes_only_their_own_tokens(api, viewer):
    pages = pages_of(viewer)
    secret = re.search(r'id="secret">([^<]+)<', pages.post("/account/", {"new_token": "", "name": "Dashboard"}).text)[1]
    theirs = Api.in_process(secret)
    [token] = theirs.all("/tokens")
    assert (token["name"], token["ends_with"]) == ("Dashboard", secret[-4:]) and token["last_used_at"]
    assert secret not in pages.get("/account/").text
    admins = next(row for row in api.all("/tokens") if row["user"] == "admin")
    assert theirs.http.delete(f"/tokens/{admins['id']}").status_code == 404
    pages.post(f"/account/tokens/{token['id']}/revoke/")
    assert theirs.http.get("/runs").status_code == 401


def test_an_admin_adds_someone_who_follows_the_link_and_sets_a_password(pages):
    added = pages.post(
        "/admin/accounts/person/add/", {"username": "new", "role": "viewer", "is_active": "on"}, follow=True
    )
    assert role_of(User.objects.get(username="new")) == "viewer"
    newcomer = Client()
    newcomer.get(re.search(r"/sign-in/[\w-]+/", added.text)[0])
    newcomer.post("/account/", {"set_password": "", "new_password1": PASSWORD, "new_password2": PASSWORD})
    assert Client().login(username="new", password=PASSWORD)


def test_the_last_admin_stays_one(pages, admin):
    form = {"username": "admin", "role": "member", "is_active": "on"}
    assert "last active admin" in pages.post(f"/admin/accounts/person/{admin.id}/change/", form).text


def test_someone_locked_out_loses_their_tokens_and_sessions(pages, member):
    api, theirs = api_of(member), pages_of(member)
    pages.post(f"/admin/accounts/person/{member.id}/change/", {"username": "member", "role": "member"})
    assert (api.http.get("/runs").status_code, theirs.get("/runs/").status_code) == (401, 302)


def test_an_admin_restricts_a_dataset(api, pages, member, viewer):
    dataset = api.upload(FIVE_TICKETS)
    pages.post("/admin/runs/restriction/add/", {"source": f"dataset:{dataset}", "people": [viewer.id]})
    assert (list(visible_datasets(member)), list(visible_datasets(viewer))) == ([], [Dataset.objects.get()])
    assert "Admins, viewer" in pages.get("/admin/runs/restriction/").text
