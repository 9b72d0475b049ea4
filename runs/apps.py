from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate

from runs.hooks import RUN_PANELS

DEFAULT_ALIASES = {"cheap": "claude-haiku-5-5", "smart": "claude-sonnet-5-6"}


class RunsConfig(AppConfig):
    name = "runs"
    verbose_name = "Swarms"

    def ready(self) -> None:
        from runs.strategies import load_swarms

        load_swarms()
        RUN_PANELS.append("runs.views.savings.savings_panel")
        post_migrate.connect(seed, sender=self)


def seed(**_: Any) -> None:
    from runs.models import Caps, ModelAlias
    from runs.strategies.swarm import SWARMS

    Caps.objects.get_or_create(id=1)
    for name, model_id in DEFAULT_ALIASES.items():
        ModelAlias.objects.get_or_create(name=name, defaults={"model_id": model_id})
    for swarm in SWARMS.values():
        if swarm.seed:
            swarm.seed()
