from runs.admin import agents, caps, pricing, projects, recipes, restrictions, roles  # noqa: F401
