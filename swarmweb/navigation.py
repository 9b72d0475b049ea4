"""The links at the top of every page, and the admin's own below them. These tags are built in to every template."""

from typing import TYPE_CHECKING, Any, NamedTuple

from django import template
from django.http import HttpRequest

from runs.models.access import may_launch

if TYPE_CHECKING:
    from runs.views.common import SignedIn

register = template.Library()

# Each group's models, and what each is for.
ADMIN = {
    "Money": {
        "Caps": "The most that a job, a day and a person may spend.",
        "CapChange": "Who changed which cap, when and why.",
        "ModelAlias": "Which models “cheap” and “smart” stand for.",
        "ModelPrice": "Your own prices, for a model with none or in place of the list price.",
    },
    "Access": {
        "Person": "Who may sign in, and as what.",
        "Restriction": "Projects and datasets that only some people may see.",
        "ApiToken": "Everyone's tokens. Deleting one revokes it.",
    },
    "Swarms": {
        "SavedAgent": "Planners and the subagents that they call.",
        "SavedSkill": "Instructions that an agent loads when it needs them.",
        "SwarmRole": "The members that a role swarm is made from.",
        "SavedRecipe": "What a map asks of each item, and how it ranks them.",
        "Project": "The name and owner of each folder or repository.",
    },
}


class Link(NamedTuple):
    title: str
    url: str
    is_current: bool
    purpose: str = ""


@register.simple_tag
def main_links(request: "SignedIn") -> list[list[Link]]:
    user, path = request.user, request.path.replace("/snapshots/", "/projects/")
    launch = {"Launch": "/runs/new/"} if may_launch(user) else {}
    upkeep = {"Settings": "/settings/", "Admin": "/admin/"} if user.is_superuser else {}
    groups = [
        launch | {"Runs": "/runs/", "Evaluations": "/evals/", "Costs": "/costs/"},
        {"Projects": "/projects/", "Datasets": "/datasets/", "Recipes": "/recipes/", "Patterns": "/patterns/"},
        {"Workers": "/workers/", "API": "/api/docs"} | upkeep,
    ]
    current = next((url for group in groups for url in group.values() if path.startswith(url)), None)
    return [[Link(title, url, url == current) for title, url in group.items()] for group in groups]


@register.simple_tag
def admin_links(request: HttpRequest, apps: list[dict[str, Any]]) -> dict[str, list[Link]]:
    models = {model["object_name"]: model for app in apps for model in app["models"]}

    def link(name: str, purpose: str) -> Link:
        url = models[name]["admin_url"]
        return Link(models[name]["name"], url, request.path.startswith(url), purpose)

    return {
        title: [link(name, purpose) for name, purpose in group.items() if name in models]
        for title, group in ADMIN.items()
    }
