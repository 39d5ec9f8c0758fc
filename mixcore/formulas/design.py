"""Design matrices. Levels, knots and scalings are learned once, and reused on any new rows."""

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from mixcore import limits
from mixcore.errors import DataError, FormulaError
from mixcore.formulas.expressions import Column, Learn, Learned, evaluate
from mixcore.formulas.syntax import Factor, Formula, Term
from mixcore.rows import is_continuous, listed, numbers, varying_numbers
from mixcore.tables import non_numeric_cells

INTERCEPT = "Intercept"
# Factors multiplied together, each with whether its first level is left out as the baseline.
_Product = tuple[tuple[Factor, bool], ...]


@dataclass(frozen=True, eq=False)
class Design:
    """A formula's columns: their `names`, and the term that `owns` each (None: the intercept)."""

    formula: Formula
    names: tuple[str, ...]
    owners: tuple[Term | None, ...]
    levels: dict[Factor, pd.Index]
    products: tuple[_Product, ...]
    learned: Learned

    def columns(self, table: pd.DataFrame) -> np.ndarray:
        """The design on complete rows, transposed: (column, row)."""
        factors = dict.fromkeys(factor for parts in self.products for factor, _ in parts)
        values = {factor: self._encode(factor, table) for factor in factors}
        out = np.empty((len(self.names), len(table)))
        done = 0
        for parts in self.products:
            block = np.ones((1, len(table)))
            for factor, reduced in parts:
                block = (block[:, None] * values[factor][int(reduced) :]).reshape(-1, len(table))
            out[done : done + len(block)] = block
            done += len(block)
        return out

    def _encode(self, factor: Factor, table: pd.DataFrame) -> np.ndarray:
        if factor not in self.levels:
            return np.atleast_2d(evaluate(factor.expression, table, self.learned, factor.label).T)
        levels = self.levels[factor]
        column = table[levels.name]
        codes = levels.get_indexer(column.astype(object))
        if (codes < 0).any():
            raise DataError(
                f"Column '{levels.name}' holds {listed(column[codes < 0].unique())}, which the "
                f"fitted rows did not. They had {listed(levels)}. Correct or remove those rows."
            )
        return codes == np.arange(len(levels))[:, None]


def learn_design(formula: Formula, table: pd.DataFrame) -> Design:
    """The design of a formula on the complete rows that are to be fitted."""
    levels: dict[Factor, pd.Index] = {}
    learned: Learned = {}
    for factor in dict.fromkeys(factor for term in formula.terms for factor in term.factors):
        match factor.expression:
            case Column(name, categorical) if categorical or _holds_categories(table[name]):
                levels[factor] = _levels(table[name])
            case Column(name):
                varying_numbers(table[name])
            case expression:
                evaluate(expression, table, learned, factor.label)
    coding = _coding(formula, levels)
    labels = [[_labels(f, levels)[int(reduced) :] for f, reduced in parts] for _, parts in coding]
    width = sum(prod(map(len, parts)) for parts in labels)
    remedy = "Use fewer terms, or merge levels."
    limits.refuse_past(limits.FORMULA_COLUMNS, width, "coefficients in a formula", remedy)
    names, owners = [], []
    for (term, _), parts in zip(coding, labels, strict=True):
        for combination in product(*parts):
            names.append(":".join(combination) or INTERCEPT)
            owners.append(term)
    products = tuple(parts for _, parts in coding)
    return Design(formula, tuple(names), tuple(owners), levels, products, learned)


def _holds_categories(column: pd.Series) -> bool:
    if is_continuous(column):
        return False
    if len(non_numeric_cells(column)):
        try:
            numbers(column)
        except DataError as error:
            raise DataError(f"{error} If it holds categories, wrap its name in C().") from None
    return True


def _levels(column: pd.Series) -> pd.Index:
    """The values present, in a categorical's own order or else sorted; the first is baseline."""
    present = column.astype("category").cat.remove_unused_categories().cat.categories
    remedy = "Merge some, or leave the column out."
    limits.refuse_past(limits.FACTOR_LEVELS, len(present), f"levels of '{column.name}'", remedy)
    if len(present) < 2:
        raise DataError(
            f"Column '{column.name}' is constant: every row holds {present[0]}. Leave it out."
        )
    return pd.Index(present, dtype=object, name=column.name)


def _labels(factor: Factor, levels: dict[Factor, pd.Index]) -> list[str]:
    match factor.expression:
        case _ if factor in levels:
            return [f"{levels[factor].name}[{level}]" for level in levels[factor]]
        case Learn(size=int(size)):
            return [f"{factor.label}[{j + 1}]" for j in range(size)]
        case Column(name):
            return [f"`{name}`" if name in (INTERCEPT, "sigma") else name]
    return [factor.label]


def _coding(formula: Formula, levels: dict[Factor, pd.Index]) -> list[tuple[Term | None, _Product]]:
    """Ask formulaic, on a stand-in table, which baselines keep the design at full rank."""
    from formulaic import model_matrix

    factors = dict.fromkeys(factor for term in formula.terms for factor in term.factors)
    codes = {factor: f"f{j}" for j, factor in enumerate(factors)}
    terms: list[Term | None] = [None] * formula.intercept + list(formula.terms)
    if max((sum(f in levels for f in t.factors) for t in formula.terms), default=0) > 8:
        raise FormulaError(f"The formula '{formula}' crosses too many factors. Use at most 8.")
    stand_in = pd.DataFrame(
        {c: pd.Categorical(["a", "b"]) if f in levels else [0.0, 1.0] for f, c in codes.items()},
        index=range(2),
    )
    text = [":".join(codes[f] for f in term.factors) if term else "1" for term in terms]
    structure = model_matrix(text, stand_in, output="numpy", context={}).model_spec.structure
    by_code = {code: factor for factor, code in codes.items()}
    owners = {frozenset(code.split(":")): term for code, term in zip(text, terms, strict=True)}
    return [
        (
            owners[frozenset(factor.expr for factor in row.term.factors)],
            tuple((by_code[part.factor.expr], part.reduced) for part in scoped.factors),
        )
        for row in structure
        for scoped in row.scoped_terms
    ]
