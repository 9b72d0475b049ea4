from typing import Any

from django.contrib import admin
from django.http import HttpRequest

# Each group's models, with their icons. Any other model is listed under "Swarms".
GROUPS = {
    "Money": {"Caps": "speed", "CapChange": "history", "ModelAlias": "label", "ModelPrice": "sell"},
    "Access": {"Person": "group", "Restriction": "lock", "ApiToken": "key"},
}
BACK: list[dict[str, Any]] = [
    {"title": "Runs", "link": "/runs/", "icon": "arrow_back"},
    {"title": "Costs", "link": "/costs/", "icon": "bar_chart"},
]


def menu(request: HttpRequest) -> list[dict[str, Any]]:
    models = {model["object_name"]: model for app in admin.site.get_app_list(request) for model in app["models"]}
    placed = {name for icons in GROUPS.values() for name in icons}
    groups = GROUPS | {"Swarms": {name: "hub" for name in models if name not in placed}}
    return [{"items": [link | {"active": False} for link in BACK]}] + [
        {
            "title": title,
            "items": [
                {"title": models[name]["name"], "link": models[name]["admin_url"], "icon": icon}
                for name, icon in icons.items()
                if name in models
            ],
        }
        for title, icons in groups.items()
    ]
