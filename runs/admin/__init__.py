from runs.admin import agents, caps, pricing, projects, recipes, restrictions  # noqa: F401
