"""Mixtures of linear regressions, with a probit gate."""

from mixcore.models.regression.model import RegressionMixture
from mixcore.models.regression.priors import FlatPrior, WeakPrior

__all__ = ["FlatPrior", "RegressionMixture", "WeakPrior"]
