import json
import re

import pytest
from django.contrib import admin as django_admin
from django.urls import reverse

from runs.models import CapChange, SavedRecipe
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
    assert ">Day cap ($)</a>" in pages.get("/admin/runs/capchange/?cap=day_usd").text


def test_a_recipe_is_checked_when_saved(pages):
    url = f"/admin/runs/savedrecipe/{SavedRecipe.objects.get(name='triage').id}/change/"

    def save(recipe):
        return pages.post(url, {"name": "mine", "body": json.dumps(recipe)})

    assert "has no reduce" in save(RULES_RECIPE | {"reduce": None}).text
    assert save(RULES_RECIPE).status_code == 302


def test_the_admin_leads_to_every_model(pages):
    index = pages.get("/admin/").text
    for model in django_admin.site._registry:
        assert f'href="/admin/{model._meta.app_label}/{model._meta.model_name}/"' in index


def test_the_admin_leads_to_the_recipe_form(pages):
    recipe = SavedRecipe.objects.get(name="triage")
    assert pages.get("/admin/runs/savedrecipe/add/").url == "/recipes/new/"
    assert 'href="/recipes/triage/edit/"' in pages.get(f"/admin/runs/savedrecipe/{recipe.id}/change/").text


def test_deleting_asks_first(pages):
    one, other = SavedRecipe.objects.all()[:2]
    url = f"/admin/runs/savedrecipe/{one.id}/delete/"
    page = pages.get(url).text
    assert f"Delete “{one.name}”?" in page
    pages.post(url, hidden_inputs(page))

    page = pages.post("/admin/runs/savedrecipe/", {"action": "delete_selected", "_selected_action": other.id}).text
    assert "Delete 1 recipe?" in page
    pages.post("/admin/runs/savedrecipe/", hidden_inputs(page))
    assert not SavedRecipe.objects.filter(id__in=[one.id, other.id]).exists()


def hidden_inputs(page):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', page))
