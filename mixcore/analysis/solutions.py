"""Reading the rival solutions of a regression mixture one at a time."""

from dataclasses import dataclass, replace

import numpy as np

from mixcore.models.regression.caveats import rival_shares
from mixcore.sampling.fit import Fit


@dataclass(frozen=True)
class Solution:
    """The draws that lie at one mode of the posterior, and their share of all the draws."""

    share: float
    fit: Fit


def solutions(fit: Fit) -> list[Solution]:
    """The fit split by the ways in which it shares out the rows, likeliest first.

    Each part is for reading, by `summary`, `membership` and the figures. Predict from the whole.
    """
    shares = rival_shares(fit.draws) if "solution" in fit.draws else {}
    if len(shares) < 2:
        return [Solution(1.0, fit)]
    return [Solution(share, _only(fit, fit.draws["solution"] == m)) for m, share in shares.items()]


def _only(fit: Fit, inside: np.ndarray) -> Fit:
    """The marked draws, dealt in order into chains of equal length."""
    chains = min(fit.chains, int(inside.sum()))
    kept = int(inside.sum()) // chains
    draws = {
        name: values[inside][: chains * kept].reshape(chains, kept, *values.shape[2:])
        for name, values in fit.draws.items()
    }
    return replace(fit, draws=draws, states=fit.states[:chains])
