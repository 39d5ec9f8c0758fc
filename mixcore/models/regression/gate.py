"""Probit stick-breaking: from the gate's linear predictors to weights, and back."""

import numpy as np
from scipy import special

from mixcore.numerics.compiler import kernel
from mixcore.numerics.special import normal_cdf

_TINY = 1e-300


@kernel
def stick_weights(eta: np.ndarray) -> np.ndarray:
    """Weights shaped (row, component, draw), from linear predictors shaped (row, stick, draw)."""
    rows, sticks, draws = eta.shape
    out = np.ones((rows, sticks + 1, draws))
    for i in range(rows):
        for k in range(sticks):
            linear, here, later = eta[i, k], out[i, k], out[i, k + 1]
            for s in range(draws):
                tail = normal_cdf(-abs(linear[s]))
                later[s] = here[s] * (tail if linear[s] < 0 else 1 - tail)
                here[s] *= 1 - tail if linear[s] < 0 else tail
    return out


def stick_probits(weights: np.ndarray) -> np.ndarray:
    """Undo `stick_weights`; components are the second axis."""
    weights = np.maximum(weights, _TINY)
    later = np.flip(np.flip(weights, 1).cumsum(axis=1), 1)[:, 1:]
    here = weights[:, :-1]
    return np.sign(here - later) * special.ndtri(np.minimum(here, later) / (here + later))
