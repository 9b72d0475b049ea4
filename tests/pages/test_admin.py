import json

import pytest
from django.contrib import admin as django_admin
from django.urls import reverse

from runs.models import CapChange
from tests.support.maps import RULES_RECIPE

django_admin.autodiscover()


@pytest.mark.parametrize("model", list(django_admin.site._registry), ids=lambda model: model.__name__)
def test_every_admin_list_opens(pages, model):
    url = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
    assert pages.get(url, follow=True).status_code == 200


def test_a_change_of_cap_records_who_when_and_the_old_value(api, pages, admin):
    pages.post("/admin/runs/caps/1/change/", api.get("/caps") | {"day_usd": "10"})
    change = CapChange.objects.get()
    assert (change.user, change.cap, change.old_value, change.new_value) == (admin, "day_usd", "25", "10")
    assert change.changed_at


def test_a_recipe_is_checked_when_saved(pages):
    def save(recipe):
        return pages.post("/admin/runs/savedrecipe/add/", {"name": "mine", "body": json.dumps(recipe)})

    assert "has no reduce" in save(RULES_RECIPE | {"reduce": None}).text
    assert save(RULES_RECIPE).status_code == 302


def test_the_admin_leads_to_every_model(pages):
    index = pages.get("/admin/").text
    for model in django_admin.site._registry:
        assert f'href="/admin/{model._meta.app_label}/{model._meta.model_name}/"' in index
