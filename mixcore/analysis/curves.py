"""The trend, quantiles, density and replicates of y at chosen values of the predictors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mixcore.analysis.places import resolve
from mixcore.analysis.tidy import band, beside, column_name, repeated
from mixcore.mixture import Mixture
from mixcore.sampling.evaluate import blocks, curve_draws, gather, spaced
from mixcore.sampling.fit import Fit
from mixcore.settings import finite_array, probabilities, whole_number

CENTILES = (0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97)
_BAND = ("mean", "lower", "upper")
_REPLICATES_AT_ONCE = 5_000


def trend(fit: Fit, at: Any = None, *, level: float = 0.9) -> pd.DataFrame:
    """E[y | x], with a credible band: uncertainty about the curve, not the spread of y."""
    table = resolve(fit, at)
    bands = gather(fit.model, curve_draws(fit.draws), table, lambda _, m: band(m.mean(), level))
    return beside(table, dict(zip(_BAND, bands.T, strict=True)))


def quantiles(
    fit: Fit, at: Any = None, *, probs: Sequence[float] = CENTILES, level: float = 0.9
) -> pd.DataFrame:
    """Quantiles of y given x.

    `value` inverts the posterior predictive CDF, so it agrees with `score`. `mean`, `lower` and
    `upper` summarise each draw's own quantile.
    """
    table, wanted = resolve(fit, at), probabilities("probs", probs)
    lines = repeated(table, len(wanted))

    def summarise(_: slice, mixture: Mixture) -> np.ndarray:
        pooled, by_draw = mixture.predictive_quantiles(wanted)
        return np.concatenate([pooled[..., None], band(by_draw, level)], axis=-1)

    results = gather(fit.model, curve_draws(fit.draws), table, summarise).reshape(-1, 4)
    columns = dict(zip(("value", *_BAND), results.T, strict=True))
    return beside(lines, {"prob": np.tile(wanted, len(table))} | columns)


def density(
    fit: Fit, at: Any = None, *, grid: Any = None, level: float = 0.9, components: bool = False
) -> pd.DataFrame:
    """The density of y given x on a grid of y, which by default covers nearly all of it.

    With `components`, each component's weighted part is given instead; the parts add up.
    """
    table = resolve(fit, at, points=40)
    points = _response_grid(fit, table) if grid is None else finite_array("grid", grid).ravel()
    draws = curve_draws(fit.model.relabel(fit.draws)[0] if components else fit.draws)
    results = []
    for rows, mixture in blocks(fit.model, draws, table, values_per_row=len(points)):
        count = mixture.weights.shape[1]
        parts = [mixture.component(k) for k in range(count)] if components else [mixture]
        y = np.tile(points, (rows.stop - rows.start, 1))
        results.append(np.stack([band(part.density(y), level) for part in parts], axis=1))
    bands = np.concatenate(results)
    rows_count, part_count = bands.shape[:2]
    lines = repeated(table, part_count * len(points))
    lines[fit.model.response] = np.tile(points, rows_count * part_count)
    columns = dict(zip(("density", "lower", "upper"), bands.reshape(-1, 3).T, strict=True))
    if components:
        labels = np.repeat(np.arange(1, part_count + 1), len(points))
        columns = {"component": np.tile(labels, rows_count)} | columns
    return beside(lines, columns)


def simulate(fit: Fit, at: Any = None, *, n: int = 1, seed: int | None = None) -> pd.DataFrame:
    """`n` new responses for each row, by default for each fitted row.

    Each replicate comes from one posterior draw, with components picked given x alone: a label
    conditioned on the observed y would flatter a predictive check.
    """
    table = resolve(fit, fit.model.rows.table if at is None else at)
    lines = repeated(table, whole_number("n", n))
    rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, least=0))
    total = fit.chains * fit.kept
    picks = np.resize(rng.permutation(total), n)
    values = np.empty((len(table), n))
    for first in range(0, n, _REPLICATES_AT_ONCE):
        batch = slice(first, first + _REPLICATES_AT_ONCE)
        chain, draw = np.divmod(picks[batch], fit.kept)
        draws = {name: kept[chain, draw] for name, kept in fit.draws.items()}
        for rows, mixture in blocks(fit.model, draws, table):
            shape = values[rows, batch].shape
            values[rows, batch] = mixture.draw(rng.random(shape), rng.standard_normal(shape))
    response = fit.model.response
    lines = beside(lines, {"replicate": np.tile(np.arange(1, n + 1), len(table))})
    return beside(lines, {column_name(response, ["replicate"]): values.ravel()})


def _response_grid(fit: Fit, table: pd.DataFrame) -> np.ndarray:
    tails = np.array([0.0005, 0.9995])
    ends = gather(fit.model, spaced(fit.draws, 64), table, lambda _, m: m.quantiles(tails))
    low, high = np.median(ends, axis=-1).T
    return np.linspace(low.min(), high.max(), 200)
