"""A seeded fault campaign: all five swarms on three workers and PostgreSQL, while everything around them breaks."""
