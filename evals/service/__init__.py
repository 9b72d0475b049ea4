"""Suites, goldens and evaluations: what pages, the API and the command all call."""
