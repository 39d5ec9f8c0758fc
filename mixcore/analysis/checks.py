"""Whether the fitted centiles describe the rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from mixcore.analysis.curves import CENTILES
from mixcore.analysis.places import axis, predictors_of
from mixcore.analysis.scoring import score
from mixcore.errors import DataError
from mixcore.rows import is_continuous, require_columns
from mixcore.sampling.fit import Fit
from mixcore.settings import probabilities, whole_number

_RANGE = (0.025, 0.975)


def coverage(
    fit: Fit,
    data: pd.DataFrame | None = None,
    *,
    probs: Sequence[float] = CENTILES,
    bands: int = 4,
    along: str | None = None,
) -> pd.DataFrame:
    """The share of rows under each centile, overall and by band of one predictor.

    `lower` and `upper` hold 95% of the shares that a right model would give.
    """
    wanted, along = probabilities("probs", probs), along or axis(fit.model)
    data = fit.model.rows.table if data is None else data
    require_columns(data, fit.model.predictors)
    centiles = _scored(fit, data.reset_index(drop=True))["centile"]
    groups = [("all", centiles)]
    if along is not None:
        x = predictors_of(fit.model, data).reset_index(drop=True)
        require_columns(x, [along])
        labels = _band_labels(x[along][centiles.index], whole_number("bands", bands))
        groups += list(centiles.groupby(labels, observed=True))
    parts = []
    for label, values in groups:
        count = len(values)
        lower, upper = (_binomial_quantiles(tail, count, wanted) / count for tail in _RANGE)
        share = (values.to_numpy()[:, None] <= 100 * wanted).mean(axis=0)
        columns = {"prob": wanted, "rows": count, "share": share, "lower": lower, "upper": upper}
        parts.append(pd.DataFrame({"band": str(label), **columns}))
    return pd.concat(parts, ignore_index=True)


def worm(fit: Fit, data: pd.DataFrame | None = None) -> pd.DataFrame:
    """A normal Q-Q plot of the z scores with its slope removed, and a pointwise 95% range."""
    z = np.sort(_scored(fit, data)["z"].to_numpy())
    ranks = np.arange(1, len(z) + 1)
    shares = (ranks - 0.5) / len(z)
    expected = special.ndtri(shares)
    error = np.sqrt(2 * np.pi * shares * (1 - shares) / len(z)) * np.exp(expected**2 / 2)
    lower, upper = (special.ndtri(tail) * error for tail in _RANGE)
    return pd.DataFrame(
        {"expected": expected, "deviation": z - expected, "lower": lower, "upper": upper}
    )


def surprising(fit: Fit, data: pd.DataFrame | None = None, *, n: int = 10) -> pd.DataFrame:
    """The scores of the `n` rows farthest into a tail."""
    scores = _scored(fit, data)
    return scores.iloc[np.argsort(-scores["z"].abs().to_numpy())[: whole_number("n", n)]]


def _binomial_quantiles(tail: float, count: int, probs: np.ndarray) -> np.ndarray:
    from scipy import stats  # a second to import, which the first curves should not wait for

    return stats.binom.ppf(tail, count, probs)


def _scored(fit: Fit, data: pd.DataFrame | None) -> pd.DataFrame:
    scores = score(fit, data).dropna(subset="z")
    if scores.empty:
        raise DataError("No row has a value for every column of the model, so none can be checked.")
    return scores


def _band_labels(x: pd.Series, bands: int) -> pd.Series:
    """About equally filled ranges of x that never split a tie, in order."""
    if not is_continuous(x):
        return x
    codes = (x.rank(method="min") - 1) * bands // len(x)
    ends = x.groupby(codes).agg(["min", "max"])
    form = "%Y-%m-%d" if pd.api.types.is_datetime64_any_dtype(x) else ".6g"
    names = {code: f"{low:{form}} to {high:{form}}" for code, low, high in ends.itertuples()}
    order = pd.CategoricalDtype(list(dict.fromkeys(names.values())))
    return codes.map(names).astype(order)
