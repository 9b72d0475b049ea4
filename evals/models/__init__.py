from evals.models.evaluation import Case, Evaluation
from evals.models.golden import Golden, Label
from evals.models.suite import Suite, SuiteSource

__all__ = ["Case", "Evaluation", "Golden", "Label", "Suite", "SuiteSource"]
