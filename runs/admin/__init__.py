from runs.admin import caps, pricing, recipes, restrictions  # noqa: F401
