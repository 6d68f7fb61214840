"""How well an archive does, and what in it needs mending."""

from askroute.evaluation.scoring import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
