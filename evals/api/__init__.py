from evals.api import evaluations, goldens, suites

ROUTERS = [suites.router, goldens.router, evaluations.router]
