"""Shaping results into tables."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mixcore import limits
from mixcore.settings import probabilities


def column_name(name: str, taken: Collection[str]) -> str:
    """What a user's column is called in a table whose own columns are `taken`."""
    while name in taken:
        name += "_"
    return name


def beside(table: pd.DataFrame, results: Mapping[str, Any]) -> pd.DataFrame:
    """The user's columns and then the results, which keep their names in a clash."""
    taken = {*results, *table.columns}
    renamed = table.rename(columns={n: column_name(n, taken) for n in table if n in results})
    return pd.concat([renamed, pd.DataFrame(results, index=table.index)], axis=1)


def repeated(table: pd.DataFrame, times: int) -> pd.DataFrame:
    """Each row `times` times over, for results that have several lines to a row."""
    remedy = "Ask for fewer rows at a time."
    limits.refuse_past(limits.RESULT_ROWS, len(table) * times, "result rows", remedy)
    return table.iloc[np.repeat(np.arange(len(table)), times)].reset_index(drop=True)


def band(values: np.ndarray, level: float) -> np.ndarray:
    """The mean and the equal-tailed interval over the last axis, which becomes those three."""
    tail = (1 - probabilities("level", level)[0]) / 2
    # Sorting is vectorised, and several times faster than the selection in np.quantile.
    ordered = np.sort(values, axis=-1)
    places = np.array([tail, 1 - tail]) * (values.shape[-1] - 1)
    below, above = (ordered[..., rounding(places).astype(int)] for rounding in (np.floor, np.ceil))
    bounds = below + (above - below) * (places % 1)
    return np.concatenate([values.mean(axis=-1, keepdims=True), bounds], axis=-1)
