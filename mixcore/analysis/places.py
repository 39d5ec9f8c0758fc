"""Where curves are evaluated: a grid over the data, or rows that the user gives."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mixcore.errors import DataError, SettingError
from mixcore.models.base import Model
from mixcore.rows import cells, is_continuous, like_column, listed, numbers, require_columns
from mixcore.sampling.fit import Fit, require_fit
from mixcore.settings import whole_number


def grid(
    fit: Fit, *, along: str | None = None, held: Mapping[str, Any] | None = None, points: int = 200
) -> pd.DataFrame:
    """Evenly spaced values of one predictor, once for each group.

    The other predictors are `held` as given, or else at their median or commonest level.
    """
    model, held = require_fit(fit).model, dict(held or {})
    table = model.rows.table[list(model.predictors)]
    along = along or axis(model)
    unknown = {*held, *([along] if along else [])} - set(model.predictors)
    if unknown:
        raise SettingError(f"{listed(unknown)} is not among {listed(model.predictors)}.")
    if several := [name for name, value in held.items() if np.ndim(value)]:
        raise SettingError(f"Hold {listed(several)} at one value, or give a table of places.")
    apart = model.by is not None and model.by != along and model.by not in held
    groups = [rows for _, rows in table.groupby(model.by, observed=True)] if apart else [table]
    runs = [_run(rows, along, held, whole_number("points", points)) for rows in groups]
    return pd.concat(runs, ignore_index=True)


def axis(model: Model) -> str | None:
    """The predictor that curves run along unless told otherwise."""
    names = [name for name in model.predictors if name != model.by]
    continuous = [name for name in names if is_continuous(model.rows.table[name])]
    return next(iter(continuous or names), None)


def resolve(fit: Fit, at: Any, *, points: int = 200) -> pd.DataFrame:
    """The `at` of an analysis as a table of complete predictors."""
    model = require_fit(fit).model
    if at is None:
        return grid(fit, points=points)
    if isinstance(at, Mapping):
        at = _from_mapping(at)
    if not isinstance(at, pd.DataFrame):
        at = _from_sequence(model, at)
    table = predictors_of(model, at)
    for name in table:
        if len(gaps := table[name][table[name].isna()]):
            raise DataError(
                f"Column '{name}' of `at` is missing a value: {cells(gaps)}. "
                "Fill in or remove those rows."
            )
    if not len(table):
        raise DataError("`at` has no rows. Give at least one place to evaluate the fit.")
    return table.reset_index(drop=True)


def predictors_of(model: Model, data: pd.DataFrame) -> pd.DataFrame:
    """The model's predictors from a table, with dates where it was fitted to dates."""
    require_columns(data, model.predictors)
    table = data[list(model.predictors)]
    for name in model.predictors:
        fitted, given = model.rows.table[name], table[name]
        was_dated, is_dated = (pd.api.types.is_datetime64_any_dtype(c) for c in (fitted, given))
        if was_dated and not is_dated:
            dates = iso_dates(given.astype("str"))
            unread = given[dates.isna() & given.notna()]
            if len(unread):
                raise DataError(f"Column '{name}' needs dates such as 2024-01-31: {cells(unread)}.")
            table[name] = dates
        elif was_dated and fitted.dt.tz and given.dt.tz:
            table[name] = given.dt.tz_convert(fitted.dt.tz)
        elif is_dated and not was_dated:
            raise DataError(f"Column '{name}' holds dates, but held none when it was fitted.")
    return table


def iso_dates(text: pd.Series) -> pd.Series:
    """The readings of the clock, whatever zone they name; missing where the text is no date."""
    local = text.str.replace(r"(?<=:\d\d)(Z|[-+]\d\d:\d\d)$", "", regex=True)
    return pd.to_datetime(local, format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)


def extrapolated(fit: Fit, at: Any) -> np.ndarray:
    """Whether each row has a predictor outside the range fitted, for its own group."""
    model, table = fit.model, resolve(fit, at)
    fitted, outside = model.rows.table, np.zeros(len(table), dtype=bool)
    for name in model.predictors:
        if name != model.by and is_continuous(fitted[name]):
            known = pd.Series(numbers(fitted[name]))
            low, high = known.min(), known.max()
            if model.by is not None:
                ranges = known.groupby(fitted[model.by].to_numpy()).agg(["min", "max"])
                low, high = ranges.reindex(table[model.by].to_numpy()).to_numpy().T
            values = numbers(table[name])
            outside |= (values < low) | (values > high)
    return outside


def _from_mapping(columns: Mapping[str, Any]) -> pd.DataFrame:
    try:
        values = np.broadcast_arrays(*columns.values())
    except ValueError:
        raise SettingError("Give each column of `at` one value, or all the same number.") from None
    return pd.DataFrame(dict(zip(columns, map(np.ravel, values), strict=True)))


def _from_sequence(model: Model, values: Any) -> pd.DataFrame:
    names = [name for name in model.predictors if name != model.by]
    if len(names) != 1 or np.ndim(values) > 1:
        raise SettingError(f"`at` must be a DataFrame with the columns {listed(model.predictors)}.")
    table = pd.DataFrame({names[0]: list(values) if np.ndim(values) else [values]})
    if model.by is None:
        return table
    levels = model.rows.table[[model.by]].drop_duplicates().sort_values(model.by)
    return levels.merge(table, how="cross")


def _run(rows: pd.DataFrame, along: str | None, held: dict[str, Any], points: int) -> pd.DataFrame:
    if along is None:
        return pd.DataFrame(index=range(1))
    column = rows[along]
    if is_continuous(column):
        values = numbers(column)
        steps = like_column(np.linspace(values.min(), values.max(), points), column)
    else:
        steps = column.drop_duplicates().sort_values().array
    others = {name: _typical(rows[name]) for name in rows if name != along and name not in held}
    return pd.DataFrame({**others, **held, along: steps})[list(rows.columns)]


def _typical(column: pd.Series) -> Any:
    # A value that occurs, since a numeric column may be serving as a factor.
    if is_continuous(column):
        return column.iloc[np.argsort(numbers(column))[len(column) // 2]]
    return column.mode().iloc[0]
