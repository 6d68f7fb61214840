"""How well an archive does, and what in it needs mending."""

from askroute.evaluation.auditing import Audit, audit
from askroute.evaluation.folds import cross_validate
from askroute.evaluation.scoring import Evaluation, evaluate

__all__ = ["Audit", "Evaluation", "audit", "cross_validate", "evaluate"]
