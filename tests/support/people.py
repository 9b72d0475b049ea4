from django.test import Client

from runs.models import Restriction
from runs.models.people import source_key
from swarmweb.accounts.models import ApiToken
from tests.support.api import Api


def api_of(user):
    return Api.in_process(ApiToken.issue(user))


def pages_of(user):
    client = Client()
    client.force_login(user)
    return client


def restrict(source, *people):
    restriction = Restriction.objects.create(source=source_key(source), name=str(source))
    restriction.people.set(people)
    return restriction
