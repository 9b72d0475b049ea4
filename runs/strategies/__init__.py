"""The swarms. Each is a package here that calls `register`; none knows of another."""

import importlib
import pkgutil


def load_swarms() -> None:
    for module in pkgutil.iter_modules(__path__):
        if module.ispkg:
            importlib.import_module(f"{__name__}.{module.name}")
