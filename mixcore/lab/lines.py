"""Curves along one predictor, in the one layout that every experiment shares.

The tables start with `group` (empty unless the model has groups) and `x`, whatever the user's
columns are called, so that fits of different models can be laid over each other.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mixcore.analysis.curves import quantiles, trend
from mixcore.analysis.places import axis, grid
from mixcore.analysis.tidy import repeated
from mixcore.sampling.evaluate import every_draw, gather
from mixcore.sampling.fit import Fit
from mixcore.settings import probabilities

TREND = "trend"
PROBS = (0.1, 0.5, 0.9)
POINTS = 100


def curve_name(prob: float) -> str:
    return f"{100 * prob:.6g}% centile"


def curves(fit: Fit, *, probs: Sequence[float] = PROBS, level: float = 0.9) -> pd.DataFrame:
    """The trend and the quantiles with their bands: group, x, curve, value, lower and upper."""
    at = grid(fit, points=POINTS)
    # By position, since a predictor may share a name with a result.
    results = {TREND: trend(fit, at, level=level).iloc[:, -3:].to_numpy()}
    if np.size(probs):
        probs = probabilities("probs", probs).tolist()
        table = quantiles(fit, at, probs=probs, level=level).iloc[:, [-4, -2, -1]].to_numpy()
        results |= {curve_name(prob): table[i :: len(probs)] for i, prob in enumerate(probs)}
    places = _places(fit, at)
    parts = [
        places.assign(curve=name, value=found[:, 0], lower=found[:, 1], upper=found[:, 2])
        for name, found in results.items()
    ]
    return pd.concat(parts, ignore_index=True)


def drawn_trends(fit: Fit) -> pd.DataFrame:
    """The trend of every draw, counted through the chains: group, x, chain, draw, value."""
    at = grid(fit, points=POINTS)
    count = fit.chains * fit.kept
    lines = repeated(_places(fit, at), count)
    values = gather(fit.model, every_draw(fit.draws), at, lambda _, mixture: mixture.mean())
    draw = np.tile(np.arange(count), len(at))
    return lines.assign(chain=1 + draw // fit.kept, draw=1 + draw, value=values.ravel())


def _places(fit: Fit, at: pd.DataFrame) -> pd.DataFrame:
    by = fit.model.by
    return pd.DataFrame({"group": "" if by is None else at[by], "x": at[axis(fit.model)]})
