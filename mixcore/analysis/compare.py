"""Comparing fits by how well they would predict new rows: WAIC and PSIS-LOO of p(y | x)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mixcore.errors import DataError, SettingError
from mixcore.mixture import Mixture
from mixcore.numerics.pareto import FEWEST_DRAWS, smooth_tail
from mixcore.rows import numbers
from mixcore.sampling.evaluate import curve_draws, gather
from mixcore.sampling.fit import Fit

_POINTWISE = ("lppd", "p_waic", "elpd_waic", "elpd_loo", "pareto_k")


def pointwise(fit: Fit) -> pd.DataFrame:
    """For each fitted row: `lppd`, `p_waic`, `elpd_waic`, `elpd_loo`, `pareto_k` and `flagged`.

    The labels are summed out, and densities are in the response's own units. A flagged row has
    too much influence for its `elpd_loo` to be trusted.
    """
    draws, table = curve_draws(fit.draws), fit.model.rows.table
    count = len(next(iter(draws.values())))
    if count < FEWEST_DRAWS:
        raise SettingError(f"Comparison needs {FEWEST_DRAWS} draws, not {count}. Draw more.")
    y = numbers(table[fit.model.response])

    def measure(rows: slice, mixture: Mixture) -> np.ndarray:
        return _measure(mixture.log_density(y[rows]))

    found = pd.DataFrame(gather(fit.model, draws, table, measure), table.index, _POINTWISE)
    return found.assign(flagged=found["pareto_k"] > min(0.7, 1 - 1 / np.log10(count)))


def compare(fits: Mapping[str, Fit]) -> pd.DataFrame:
    """Fits of the same rows and response, best first by `elpd_loo`.

    `waic` is on the deviance scale, so lower is better, while higher `elpd_loo` is better.
    Differences are from the first fit, and their standard errors are paired over rows.
    `flagged` counts the rows whose Pareto k is too high.
    """
    if not isinstance(fits, Mapping) or {type(fit) for fit in fits.values()} != {Fit}:
        raise SettingError("Give the fits by name, as in compare({'full': full, 'less': less}).")
    _require_same_rows(fits)
    return rank({name: pointwise(fit) for name, fit in fits.items()})


def rank(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The table of `compare`, from `pointwise` tables of the same rows."""
    names = sorted(tables, key=lambda name: -tables[name]["elpd_loo"].sum())
    best = {column: tables[names[0]][column].to_numpy() for column in ("elpd_waic", "elpd_loo")}

    def totals(table: pd.DataFrame) -> dict[str, float]:
        waic, loo = table["elpd_waic"].to_numpy(), table["elpd_loo"].to_numpy()
        return {
            **total("waic", -2 * waic),
            "p_waic": table["p_waic"].sum(),
            **total("waic_diff", -2 * (waic - best["elpd_waic"])),
            **total("elpd_loo", loo),
            "p_loo": table["lppd"].sum() - loo.sum(),
            **total("elpd_diff", loo - best["elpd_loo"]),
            "max_pareto_k": table["pareto_k"].max(),
            "flagged": table["flagged"].sum(),
        }

    return pd.DataFrame([totals(tables[name]) for name in names], pd.Index(names, name="name"))


def same_rows(first: Fit, second: Fit) -> bool:
    """Whether two fits model the same values of the same response, so that they compare."""
    ours, theirs = (numbers(fit.model.rows.table[fit.model.response]) for fit in (first, second))
    return np.array_equal(ours, theirs)


def _require_same_rows(fits: Mapping[str, Fit]) -> None:
    (first_name, first), *rest = fits.items()
    for name, fit in rest:
        if not same_rows(first, fit):
            shown = [f"{len(f.model.rows):,} rows of '{f.model.response}'" for f in (first, fit)]
            raise DataError(
                f"'{first_name}' and '{name}' model different rows or responses ({shown[0]}, and "
                f"{shown[1]}), so their scores do not compare. Fit both to one response in one "
                "table, first removing the rows that either leaves out for missing values."
            )


def total(name: str, values: np.ndarray) -> dict[str, float]:
    """The sum over rows, and its standard error."""
    return {name: values.sum() + 0.0, f"{name}_se": np.sqrt(len(values) * values.var(ddof=1))}


def _measure(logs: np.ndarray) -> np.ndarray:
    """The pointwise columns from log densities shaped (row, draw), which are overwritten."""
    count = logs.shape[1]
    # Ascending in the log importance ratio, which is minus the log density.
    ratios = np.negative(logs, out=logs)
    ratios.sort(axis=1)
    penalty, least, most = ratios.var(axis=1, ddof=1), ratios[:, 0].copy(), ratios[:, -1].copy()
    lppd = np.log(np.exp(least[:, None] - ratios).mean(axis=1)) - least
    raw = np.exp(np.maximum(ratios - most[:, None], -600))
    weights = raw.copy()
    shape = smooth_tail(weights)
    # Weight times density is the same for every draw that the smoothing left alone.
    tail = slice(count - count // 5, None)
    numerator = tail.start + (weights[:, tail] / raw[:, tail]).sum(axis=1)
    loo = np.minimum(np.log(numerator / weights.sum(axis=1)) - most, lppd)
    return np.column_stack([lppd, penalty, lppd - penalty, loo, shape])
