from runs.admin import caps, pricing, projects, recipes, restrictions  # noqa: F401
