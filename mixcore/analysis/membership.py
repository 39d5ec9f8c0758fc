"""Which component each row belongs to, and what each component says of it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mixcore import limits
from mixcore.analysis.places import extrapolated, predictors_of, resolve
from mixcore.analysis.tidy import band, beside, repeated
from mixcore.errors import DataError
from mixcore.mixture import Mixture
from mixcore.models.base import Arrays
from mixcore.rows import numbers
from mixcore.sampling.evaluate import blocks, curve_draws, every_draw, gather, spaced
from mixcore.sampling.fit import Fit
from mixcore.settings import probabilities, whole_number

_DENSITY_ROWS, _DENSITY_DRAWS = 2_000, 50


def membership(
    fit: Fit, data: pd.DataFrame | None = None, *, standardised: bool = False
) -> pd.DataFrame:
    """Posterior means for each row and component k, by default for the fitted rows.

    `fitted_k` is the component's mean and `p_k` its probability given x. Where the response is
    there, `residual_k` is y less `fitted_k` (in SDs of the component if `standardised`) and `q_k`
    the probability given y too. `component` is the likeliest, and `certainty` its probability.
    The index is kept; a row that lacks a predictor stays in the table, empty.
    """
    table, draws = _table(fit, data), curve_draws(fit.model.relabel(fit.draws)[0])
    means: dict[str, np.ndarray] = {}
    for rows, parts in _by_block(fit, draws, table, standardised):
        for name, values in parts.items():
            if name not in means:
                means[name] = np.full((len(table), values.shape[1]), np.nan)
            means[name][rows] = values.mean(axis=2)
    columns = {f"{n}_{k + 1}": v for n, each in means.items() for k, v in enumerate(each.T)}
    best = np.where(np.isnan(means["q"]), means["p"], means["q"]) if "q" in means else means["p"]
    likeliest = pd.arrays.IntegerArray(best.argmax(axis=1) + 1, np.isnan(best[:, 0]))
    return beside(table, columns | {"component": likeliest, "certainty": best.max(axis=1)})


def predict(
    fit: Fit, data: pd.DataFrame | None = None, *, level: float = 0.95, standardised: bool = False
) -> pd.DataFrame:
    """`membership`, with the predictive `mean` and an interval for an individual's response.

    Neither uses the row's own response. `extrapolated` marks predictors beyond those fitted.
    """
    table, tail = _table(fit, data), (1 - probabilities("level", level)[0]) / 2
    shares = membership(fit, table, standardised=standardised).iloc[:, table.shape[1] :]
    complete = shares["component"].notna().to_numpy()

    def summarise(_: slice, mixture: Mixture) -> np.ndarray:
        bounds, _by_draw = mixture.predictive_quantiles(np.array([tail, 1 - tail]))
        return np.column_stack([mixture.mean().mean(axis=1), bounds])

    values, outside = np.full((len(table), 3), np.nan), np.zeros(len(table), dtype=bool)
    values[complete] = gather(fit.model, curve_draws(fit.draws), table[complete], summarise)
    outside[complete] = extrapolated(fit, table[complete])
    columns = dict(zip(("mean", "lower", "upper"), values.T, strict=True))
    return beside(
        table, columns | {n: c.array for n, c in shares.items()} | {"extrapolated": outside}
    )


def membership_draws(
    fit: Fit, data: pd.DataFrame | None = None, *, standardised: bool = False
) -> dict[str, np.ndarray]:
    """The draws of `fitted`, `p`, `residual` and `q`, each as (chain, draw, row, component)."""
    table, draws = _table(fit, data), every_draw(fit.model.relabel(fit.draws)[0])
    found: dict[str, np.ndarray] = {}
    for rows, parts in _by_block(fit, draws, table, standardised):
        for name, values in parts.items():
            if name not in found:
                shape = (fit.chains * fit.kept, len(table), values.shape[1])
                megabytes = 8e-6 * len(parts) * np.prod(shape)
                remedy = "Ask for fewer rows, or use mixcore.thinned."
                limits.refuse_past(limits.DRAW_MEGABYTES, megabytes, "megabytes of draws", remedy)
                found[name] = np.full(shape, np.nan)
            found[name][:, rows] = values.transpose(2, 0, 1)
    return {name: v.reshape(fit.chains, fit.kept, *v.shape[1:]) for name, v in found.items()}


def component_curves(fit: Fit, at: Any = None, *, level: float = 0.9) -> pd.DataFrame:
    """Each component's mean (`fitted`) and probability (`p`) along x, with credible bands."""
    table, draws = resolve(fit, at), curve_draws(fit.model.relabel(fit.draws)[0])

    def summarise(_: slice, mixture: Mixture) -> np.ndarray:
        return np.concatenate([band(_fitted(mixture), level), band(mixture.weights, level)], -1)

    bands = gather(fit.model, draws, table, summarise)
    names = [f"{name}{end}" for name in ("fitted", "p") for end in ("", "_lower", "_upper")]
    columns = dict(zip(names, bands.reshape(-1, len(names)).T, strict=True))
    labels = np.tile(np.arange(1, bands.shape[1] + 1), len(table))
    return beside(repeated(table, bands.shape[1]), {"component": labels} | columns)


def decomposition(fit: Fit, data: pd.DataFrame | None = None, *, bins: int = 40) -> pd.DataFrame:
    """The response's overall density split by component, in bins from `lower` to `upper`.

    `observed` shares each row out by its `q`. `expected` is what the fit predicts for rows with
    these predictors, without seeing their responses.
    """
    table, bins = _table(fit, data).dropna(), whole_number("bins", bins)
    if fit.model.response not in table or not len(table):
        raise DataError(f"The split needs rows with a value of '{fit.model.response}'. Add them.")
    y, draws = numbers(table[fit.model.response]), fit.model.relabel(fit.draws)[0]
    edges = np.histogram_bin_edges(y, bins)

    def shares(rows: slice, mixture: Mixture) -> np.ndarray:
        return mixture.responsibilities(y[rows]).mean(axis=2)

    def below_edges(rows: slice, mixture: Mixture) -> np.ndarray:
        parts = [mixture.component(k) for k in range(mixture.weights.shape[1])]
        points = np.tile(edges, (rows.stop - rows.start, 1)).T
        return np.array([[part.tail_areas(at)[0] for at in points] for part in parts]).T

    few = spaced(draws, _DENSITY_DRAWS)
    observed = [
        np.histogram(y, edges, weights=q)[0] for q in gather(fit.model, few, table, shares).T
    ]
    some = table.sample(min(len(table), _DENSITY_ROWS), random_state=0)
    expected = np.diff(gather(fit.model, few, some, below_edges).mean(axis=0).T)
    return pd.DataFrame(
        {
            "component": np.repeat(np.arange(1, len(observed) + 1), bins),
            "lower": np.tile(edges[:-1], len(observed)),
            "upper": np.tile(edges[1:], len(observed)),
            "observed": (np.array(observed) / len(y) / np.diff(edges)).ravel(),
            "expected": (expected / np.diff(edges)).ravel(),
        }
    )


def _table(fit: Fit, data: pd.DataFrame | None) -> pd.DataFrame:
    data = fit.model.rows.table if data is None else data
    table, response = predictors_of(fit.model, data), fit.model.response
    if response in data.columns:
        table[response] = data[response]
    return table


def _by_block(
    fit: Fit, draws: Arrays, table: pd.DataFrame, standardised: bool
) -> Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]:
    """Positions of rows that have every predictor, with values shaped (row, component, draw)."""
    model = fit.model
    complete = np.flatnonzero(table[list(model.predictors)].notna().all(axis=1))
    if not len(complete):
        raise DataError("No row has a value for every predictor. Fill in the missing values.")
    y = numbers(table[model.response])[complete] if model.response in table else None
    for rows, mixture in blocks(model, draws, table.iloc[complete]):
        parts = {"fitted": _fitted(mixture), "p": mixture.weights}
        if y is not None:
            raw = y[rows, None, None] - parts["fitted"]
            parts["residual"] = mixture.standardised(y[rows]) if standardised else raw
            parts["q"] = mixture.responsibilities(y[rows])
        yield complete[rows], parts


def _fitted(mixture: Mixture) -> np.ndarray:
    """Each component's own mean in the data's units, as (row, component, draw)."""
    rows, components, draws = mixture.means.shape
    means, sds = (part.reshape(-1, 1, draws) for part in (mixture.means, mixture.sds))
    alone = replace(mixture, weights=np.ones_like(means), means=means, sds=sds)
    return alone.mean().reshape(rows, components, draws)
