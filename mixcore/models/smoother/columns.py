"""A smoother's columns: checked, turned into numbers and split into groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mixcore import limits
from mixcore.errors import DataError, FormulaError, SettingError
from mixcore.models.smoother.formula import Formula
from mixcore.rows import (
    Rows,
    cells,
    complete_rows,
    listed,
    numbers,
    positive_numbers,
    varying_numbers,
)


@dataclass(frozen=True, eq=False)
class Columns:
    formula: Formula
    rows: Rows
    by: str | None

    @classmethod
    def of(cls, formula: Formula, data: pd.DataFrame, by: str | None) -> Self:
        names = [formula.response, *formula.predictors]
        remedy = "Use fewer, or a regression mixture."
        limits.refuse_past(limits.PREDICTORS, len(names) - 1, "predictors", remedy)
        if not isinstance(by, str | None):
            raise SettingError(f"by must be the name of one column, not {by!r}.")
        if by in names:
            raise FormulaError(f"Column '{by}' is in the formula, so it cannot also form groups.")
        least = len(names) + 3
        rows = complete_rows(data, names + ([] if by is None else [by]), least=least)
        if pd.api.types.is_datetime64_any_dtype(data[formula.response]):
            raise DataError(f"Column '{formula.response}' holds dates. Choose a numeric response.")
        for name in names:
            values = varying_numbers(rows.table[name])
            if rows.table[name].dtype.kind == "O":  # Numbers as text, or as categories.
                rows.table[name] = values
        columns = cls(formula, rows, by)
        remedy = f"Choose a column with fewer values than '{by}'."
        limits.refuse_past(limits.GROUPS, len(columns.levels), "groups", remedy)
        for level, (x, y) in zip(columns.levels, columns.groups, strict=True):
            flat = [name for name, v in zip(names, [y, *x.T], strict=True) if np.ptp(v) == 0]
            if len(y) < least or flat:
                fault = f"only {len(y)} rows" if len(y) < least else f"a constant {listed(flat)}"
                raise DataError(
                    f"Group '{level}' of column '{by}' has {fault}; each group needs {least} rows "
                    "that vary. Merge it with another group or leave its rows out."
                )
        return columns

    @cached_property
    def levels(self) -> pd.Index:
        """The groups' labels; without groups, one placeholder."""
        if self.by is None:
            return pd.Index([""])
        return pd.Index(pd.factorize(self.rows.table[self.by], sort=True)[1].tolist())

    @property
    def suffixes(self) -> list[str]:
        """What each group adds to the names of its draws."""
        return [""] if self.by is None else [f"[{level}]" for level in self.levels]

    @cached_property
    def groups(self) -> list[tuple[np.ndarray, np.ndarray]]:
        table = self.rows.table
        x, y, codes = self.matrix(table), numbers(table[self.formula.response]), self.codes(table)
        return [(x[codes == code], y[codes == code]) for code in range(len(self.levels))]

    def matrix(self, table: pd.DataFrame) -> np.ndarray:
        """The predictors as the samplers see them, as (row, predictor)."""
        return np.column_stack(
            [
                np.log(positive_numbers(table[name]))
                if name in self.formula.logged
                else numbers(table[name])
                for name in self.formula.predictors
            ]
        )

    def codes(self, table: pd.DataFrame) -> np.ndarray:
        if self.by is None:
            return np.zeros(len(table), dtype=int)
        codes = self.levels.get_indexer(table[self.by])
        if (codes < 0).any():
            raise DataError(
                f"Column '{self.by}' has {cells(table[self.by][codes < 0])}, which the "
                f"fit never saw. Use one of {listed(self.levels)}."
            )
        return codes

    def describe(self) -> list[str]:
        response, logged = self.formula.response, self.formula.logged - {self.formula.response}
        groups = "" if self.by is None else f", separately for each '{self.by}'"
        sentences = [
            f"Smoother of '{response}' on {listed(self.formula.predictors)}{groups}, "
            f"fitted to {len(self.rows):,} rows."
        ]
        return sentences + ([f"On the log scale: {listed(sorted(logged))}."] if logged else [])
