"""Fitting a model to entries, and asking it."""

from askroute.engine.fitting import fit
from askroute.engine.model import Model

__all__ = ["Model", "fit"]
