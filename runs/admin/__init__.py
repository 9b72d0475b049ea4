from runs.admin import caps, pricing, recipes  # noqa: F401
