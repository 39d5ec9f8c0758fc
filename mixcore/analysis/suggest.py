"""Two ways to build a regression mixture: prune a full one, or search on the classified rows.

Both return a model to refit and compare. Neither is a test: terms chosen by looking at the data
seem better supported than they are.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from mixcore import limits
from mixcore.analysis.membership import membership
from mixcore.analysis.solutions import solutions
from mixcore.errors import MixcoreError, SettingError
from mixcore.formulas import Design, Formula, Term, learn_design, parse, quote
from mixcore.models.regression import RegressionMixture
from mixcore.models.regression.draws import coefficients
from mixcore.models.regression.gate import stick_probits
from mixcore.rows import require_columns
from mixcore.sampling.evaluate import every_draw, thinned
from mixcore.sampling.fit import Fit, require_fit
from mixcore.settings import probabilities

# A row stands for a component if it has more than this probability of belonging there.
_CLASSIFIED = 0.6
_SEARCH_ROWS, _SEARCH_DRAWS = 20_000, 100
_MOST_LEVELS = 20


def drop_weak_terms(fit: Fit, *, level: float = 0.95) -> RegressionMixture:
    """The model without the terms whose credible region, at this level, includes zero.

    They go one at a time, weakest first, with the rest judged anew given that each is zero, so
    that of two correlated terms one can stay. A term stays while an interaction needs it.
    """
    model, fit = _likeliest(fit)
    bar = 1 - probabilities("level", level)[0]
    layout, count = model.layout, len(model.formulas)
    values = list(coefficients(layout, every_draw(model.relabel(fit.draws)[0])).values())
    if len(values[0]) < 4 * sum(v.shape[1] for v in values):
        raise SettingError("There are too few draws to judge this many terms. Draw more.")
    pairs = zip(layout.components, values, strict=False)
    formulas = [_prune(block.design, draws[:, None], bar) for block, draws in pairs]
    gate = _prune(layout.gate.design, np.stack(values[count:], 1), bar) if layout.gate else None
    return _with(model, formulas, gate)


def suggest_terms(fit: Fit, *, columns: Sequence[str] | None = None) -> RegressionMixture:
    """The model with terms chosen by stepwise regression, on AIC, given this fit's memberships.

    Each component is fitted to the rows with q above 0.6, and the gate to the probit of q. The
    candidates are the model's own terms and `columns`, which by default are all those that have
    a value in every fitted row, other than text with more than 20 levels.
    """
    model, fit = _likeliest(fit)
    layout, count = model.layout, len(model.formulas)
    rows = np.random.default_rng(0).permutation(len(model.rows))[:_SEARCH_ROWS]
    fitted = model.data[model.rows.table.columns].notna().all(axis=1)
    table = model.data.iloc[np.flatnonzero(fitted)[rows]]
    shares = membership(thinned(fit, draws=_SEARCH_DRAWS), table)
    q = shares[[f"q_{k + 1}" for k in range(count)]].to_numpy()
    terms, formulas = _candidates(model, table, columns), []
    for block, own in zip(layout.components, (q > _CLASSIFIED).T, strict=True):
        formulas.append(_step(block.design.formula, terms, [(table[own], layout.y[rows][own])]))
    probits = stick_probits(np.clip(q, 1e-6, 1)).T
    reached = (1 - q.cumsum(axis=1) + q > _CLASSIFIED).T
    sticks = [(table[own], probit[own]) for own, probit in zip(reached, probits, strict=False)]
    gate = _step(layout.gate.design.formula, terms, sticks) if layout.gate else None
    return _with(model, formulas, gate)


def _likeliest(fit: Fit) -> tuple[RegressionMixture, Fit]:
    """The model, and its likeliest solution: in a blend of rivals every term looks weak."""
    if not isinstance(model := require_fit(fit).model, RegressionMixture):
        raise SettingError("Terms can be chosen only for a RegressionMixture. Fit one first.")
    return model, solutions(fit)[0].fit


def _with(
    model: RegressionMixture, formulas: list[Formula], gate: Formula | None
) -> RegressionMixture:
    """The model with new formulas, on the same rows so that the two fits compare."""
    changed = model.replace(formulas=[str(f) for f in formulas], gate=str(gate or model.gate))
    if len(changed.rows) == len(model.rows):
        return changed
    return changed.replace(data=model.data.dropna(subset=model.rows.table.columns))


def _removable(formula: Formula) -> list[Term]:
    if not formula.intercept and len(formula.terms) == 1:
        return []
    return [t for t in formula.terms if not any(t.parts < other.parts for other in formula.terms)]


def _without(formula: Formula, term: Term) -> Formula:
    return replace(formula, terms=tuple(other for other in formula.terms if other != term))


def _prune(design: Design, draws: np.ndarray, bar: float) -> Formula:
    """Backward elimination on a normal approximation to (draw, stick, coefficient) values."""
    owners = np.tile(np.array(design.owners, dtype=object), draws.shape[1])
    values = draws.reshape(len(draws), -1)
    values = values / values.std(axis=0)
    mean, covariance = values.mean(axis=0), np.atleast_2d(np.cov(values.T))
    formula = design.formula

    def tail_area(term: Term) -> float:
        own = owners == term
        distance = mean[own] @ np.linalg.solve(covariance[np.ix_(own, own)], mean[own])
        return float(special.chdtrc(own.sum(), distance))

    while (weakest := max(_removable(formula), key=tail_area, default=None)) is not None:
        if tail_area(weakest) < bar:
            break
        own = owners == weakest
        gain = np.linalg.solve(covariance[np.ix_(own, own)], covariance[own]).T
        mean, covariance = mean - gain @ mean[own], covariance - gain @ covariance[own]
        formula = _without(formula, weakest)
    return formula


def _candidates(
    model: RegressionMixture, table: pd.DataFrame, columns: Sequence[str] | None
) -> list[Term]:
    terms = [term for block in model.layout.blocks.values() for term in block.design.formula.terms]
    require_columns(table, columns or [])
    remedy = "Name the columns to try."
    tried = len(table.columns if columns is None else columns)
    limits.refuse_past(limits.STEPWISE_COLUMNS, tried, "columns in a stepwise search", remedy)
    gaps = model.data.dropna(subset=model.rows.table.columns).isna().any()
    for name in table.columns.drop_duplicates(keep=False) if columns is None else columns:
        if not isinstance(name, str) or name == model.response:
            continue
        if gaps[name] and columns is not None:
            raise SettingError(f"Column '{name}' has gaps in the fitted rows. Fill them in first.")
        with suppress(MixcoreError):
            categorical = isinstance(model.rows.table.dtypes.get(name), pd.CategoricalDtype)
            if not gaps[name] and not categorical:
                design = learn_design(parse(f"~ {quote(name)}"), table)
                if columns is not None or len(design.names) <= _MOST_LEVELS:
                    terms += design.formula.terms
    return list(dict.fromkeys(terms))


def _step(
    formula: Formula, terms: list[Term], problems: list[tuple[pd.DataFrame, np.ndarray]]
) -> Formula:
    """Add or remove the term that most lowers the AIC summed over `problems`, until none does."""
    fits = [_LeastSquares(table, target, terms) for table, target in problems]

    def aic(candidate: Formula) -> float:
        return sum(fit.aic(candidate) for fit in fits)

    while True:
        moves = [_without(formula, term) for term in _removable(formula)]
        moves += [replace(formula, terms=(*formula.terms, t)) for t in _addable(formula, terms)]
        best = min([formula, *moves], key=aic)
        if best is formula:
            return replace(formula, terms=tuple(sorted(formula.terms, key=terms.index)))
        formula = best


def _addable(formula: Formula, terms: list[Term]) -> Iterable[Term]:
    absent = [term for term in terms if term not in formula.terms]
    return (term for term in absent if not any(other.parts < term.parts for other in absent))


class _LeastSquares:
    """Regressions of one target on any subset of terms, from their columns reduced by one QR."""

    def __init__(self, table: pd.DataFrame, target: np.ndarray, terms: list[Term]) -> None:
        self.rows = len(table)
        parts: dict[Term | None, np.ndarray] = {None: np.ones((1, self.rows))}
        for term in terms if self.rows else []:
            # A term that does not vary among these rows cannot be judged on them.
            with suppress(MixcoreError):
                parts[term] = learn_design(Formula(None, False, (term,)), table).columns(table)
        self.owners = [term for term, columns in parts.items() for _ in columns]
        self.reduced = np.asarray(np.linalg.qr(np.vstack([*parts.values(), target]).T, mode="r"))

    def aic(self, formula: Formula) -> float:
        wanted = {*formula.terms, *([None] if formula.intercept else [])}
        x = self.reduced[:, [j for j, owner in enumerate(self.owners) if owner in wanted]]
        x = x / np.maximum(np.linalg.norm(x, axis=0), 1e-300)
        solution, _, rank, _ = np.linalg.lstsq(x, self.reduced[:, -1], rcond=1e-11)
        if rank > self.rows / 2 or not self.rows:
            return np.inf
        squares = np.sum((self.reduced[:, -1] - x @ solution) ** 2)
        # The small charge per term removes one that is aliased with the others.
        return self.rows * np.log(squares + 1e-300) + 2 * rank + 1e-3 * len(wanted)
