"""Reference ranges at chosen values of a predictor, and new cases set against them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mixcore.analysis.curves import quantiles
from mixcore.analysis.places import axis, extrapolated, grid, iso_dates, resolve
from mixcore.analysis.scoring import score
from mixcore.analysis.tidy import beside
from mixcore.errors import SettingError
from mixcore.rows import is_continuous, listed, numbers
from mixcore.sampling.fit import Fit
from mixcore.settings import probabilities
from mixcore.tables import non_numeric_cells

RANGE = (0.025, 0.5, 0.975)
_UNREADABLE_Z = 8
_MOST_ROUND_STEPS = 14


def reference_ranges(
    fit: Fit, at: Any = None, *, probs: Sequence[float] = RANGE, level: float = 0.9
) -> pd.DataFrame:
    """One row per place: the predictors, each limit with its credible interval, `extrapolated`.

    The limit "97.5%" is the `value` of `quantiles`, so a case on it scores 97.5; its interval is
    "97.5% lower" to "97.5% upper". Left out, `at` is round values across the data.
    """
    table = places(fit) if at is None else resolve(fit, at)
    wanted = np.unique(probabilities("probs", probs))
    long = quantiles(fit, table, probs=wanted.tolist(), level=level)
    columns = {
        f"{100 * prob:.10g}%{suffix}": long[source].to_numpy()[i :: len(wanted)]
        for i, prob in enumerate(wanted)
        for source, suffix in (("value", ""), ("lower", " lower"), ("upper", " upper"))
    }
    return beside(table, columns | {"extrapolated": extrapolated(fit, table)})


def places(
    fit: Fit,
    values: Sequence[Any] | None = None,
    *,
    along: str | None = None,
    held: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """`grid`, at the given values of the predictor `along`, or else at round ones."""
    along = along or axis(fit.model)
    firsts = grid(fit, along=along, held=held, points=1)
    if along is None:
        return firsts
    if values is None:
        values = _round_values(fit.model.rows.table[along])
    others = firsts.drop(columns=along)
    others = others.drop_duplicates() if others.shape[1] else others.head(1)
    return resolve(fit, others.merge(pd.DataFrame({along: pd.Series(values).array}), how="cross"))


def typed_values(fit: Fit, name: str, texts: Sequence[str]) -> list[Any]:
    """Text from a keyboard as values of a column: numbers, ISO dates or levels."""
    model = fit.model
    if name not in (model.response, *model.predictors):
        raise SettingError(f"'{name}' is not among {listed(model.predictors)}.")
    column, typed = model.rows.table[name], pd.Series(texts, dtype="str").str.strip()
    if name == model.by or not (is_continuous(column) or name == model.response):
        levels = {str(level): level for level in column.unique()}
        levels |= {f"{level:.15g}": level for level in levels.values() if isinstance(level, float)}
        values, expected = typed.map(levels), f"one of {listed(levels)}"
    elif column.dtype.kind == "M":
        values, expected = iso_dates(typed), "a date such as 2024-01-31"
    else:
        values = pd.to_numeric(typed, errors="coerce").replace([np.inf, -np.inf], np.nan)
        expected = "a number such as 1.5"
    if len(unread := typed[values.isna() & typed.notna()]):
        raise SettingError(f"'{unread.iloc[0]}' is not a value of '{name}'. Give {expected}.")
    return values.tolist()


def score_cases(fit: Fit, cases: pd.DataFrame) -> pd.DataFrame:
    """`score`, keeping every column of the cases, such as their identifiers."""
    scores = score(fit, cases).iloc[:, len(fit.model.predictors) + 1 :]
    return beside(cases, {name: column.to_numpy() for name, column in scores.items()})


def unsettled_columns(fit: Fit, cases: pd.DataFrame) -> list[str]:
    """The columns that were fitted as numbers, but in the cases have cells such as <0.5."""
    numeric = fit.model.rows.table.select_dtypes("number")
    names = (name for name in numeric if name in cases and name != fit.model.by)
    return [name for name in names if len(non_numeric_cells(cases[name]))]


def case_notes(scores: pd.DataFrame) -> list[str]:
    """Which scores are missing, or not to be trusted."""
    counts = {
        "Cases with a missing value, and so no score": scores["centile"].isna().sum(),
        "Cases beyond the fitted data, whose scores are extrapolated": scores["extrapolated"].sum(),
        "Cases so far out that z only gives the side, perhaps typos or in other units": (
            scores["z"].abs() > _UNREADABLE_Z
        ).sum(),
    }
    return [f"{what}: {count:,} of {len(scores):,}." for what, count in counts.items() if count]


def _round_values(column: pd.Series) -> list[Any]:
    distinct = column.drop_duplicates().sort_values()
    if not is_continuous(column) or len(distinct) <= _MOST_ROUND_STEPS:
        return distinct.tolist()
    low, high = distinct.iloc[[0, -1]]
    if column.dtype.kind == "M":
        return _round_dates(low, high)
    power = int(np.floor(np.log10(np.ptp(numbers(distinct)) / _MOST_ROUND_STEPS)))
    step = next(
        size
        for size in np.array([1, 2, 5, 10]) * 10.0**power
        if (high - low) / size <= _MOST_ROUND_STEPS
    )
    steps = np.arange(np.ceil(low / step), np.floor(high / step) + 1)
    return [round(float(count * step), -power) + 0.0 for count in steps]


def _round_dates(low: pd.Timestamp, high: pd.Timestamp) -> list[pd.Timestamp]:
    for frequency in ("YS", "MS", "D"):
        dates = pd.date_range(low, high, freq=frequency, normalize=True)
        if len(dates := dates[dates >= low]) >= _MOST_ROUND_STEPS // 3:
            return dates[:: -(-len(dates) // _MOST_ROUND_STEPS)].tolist()
    return pd.date_range(low, high, periods=_MOST_ROUND_STEPS // 2).tolist()
