"""From formulas and a table to the rows, response and designs that are fitted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg

from mixcore import limits
from mixcore.errors import DataError, FormulaError
from mixcore.formulas import Formula, learn_design, parse
from mixcore.formulas.expressions import Apply, Column, evaluate
from mixcore.models.regression.blocks import Block, orthonormalise
from mixcore.models.regression.posterior import Posterior
from mixcore.models.regression.priors import FlatPrior, WeakPrior
from mixcore.rows import Rows, complete_rows, require_columns, varying_numbers
from mixcore.scales import BoxCox, Identity, Scale

_FEWEST_ROWS = 5


@dataclass(frozen=True, eq=False)
class Layout:
    """`y` is the response as modelled, which is `scale.forward` of it plus `shift`."""

    rows: Rows
    response: str
    y: np.ndarray
    scale: Scale
    shift: float
    components: tuple[Block, ...]
    gate: Block | None

    @property
    def blocks(self) -> dict[str, Block]:
        """The linear blocks in the sampler's order, by the names that summaries use."""
        blocks = {f"comp{k + 1}": block for k, block in enumerate(self.components)}
        sticks = range(1, len(self.components))
        names = ["gate"] if len(sticks) == 1 else [f"gate{k}" for k in sticks]
        return blocks | (dict.fromkeys(names, self.gate) if self.gate else {})

    @property
    def kinds(self) -> list[int]:
        """For each component, the first that shares its formula."""
        return [self.components.index(block) for block in self.components]

    @property
    def constant_gate(self) -> bool:
        return self.gate is None or not self.gate.design.formula.terms

    @property
    def units(self) -> np.ndarray:
        """The matrix from the sampler's coefficients to those in the data's units."""
        count, spread = len(self.components), self.y.std()
        maps = [block.to_coefficients for block in self.blocks.values()]
        return linalg.block_diag(*(spread * m for m in maps[:count]), *maps[count:])

    def posterior(self, prior: WeakPrior | FlatPrior) -> Posterior:
        blocks, count, spread = list(self.blocks.values()), len(self.components), self.y.std()
        distinct = list(dict.fromkeys(blocks))
        bounds = np.cumsum([0, *map(len, distinct)])
        columns = np.empty((bounds[-1], len(self.y)))
        designs = dict(zip(distinct, np.split(columns, bounds[1:-1]), strict=True))
        for block, design in designs.items():
            design[:] = block.orthonormal(self.rows.table)
        y = self.y / spread
        unexplained = min(_residual_sd(designs[block], y) for block in self.components)
        # The smallest step in y, unless that is large because y was set and not measured.
        resolution = max(min(np.diff(np.unique(y)).min(), unexplained / 4), 1e-7)
        hyper = prior.hyperparameters(spread, resolution * spread)
        sizes = [len(block) for block in blocks]
        means = [designs[b].mean(axis=1) * y.mean() * (j < count) for j, b in enumerate(blocks)]
        sds = [hyper.coefficient_sd] * count + [hyper.gate_sd] * (count - 1)
        return Posterior(
            y,
            columns,
            bounds[[distinct.index(block) for block in blocks]],
            np.cumsum([0, *sizes]),
            np.concatenate(means),
            np.repeat(sds, sizes) ** -2.0,
            hyper.shape,
            float(hyper.rate),
            hyper.bend,
            hyper.tail,
            hyper.guarded,
        )


def lay_out(formulas: Sequence[str], gate: str, data: pd.DataFrame) -> Layout:
    require_columns(data, [])
    others = [name for name in data.columns if isinstance(name, str)]
    parsed = [parse(text, others) for text in formulas]
    response, logged = _response(parsed)
    gating = parse(gate, [name for name in others if name != response])
    if gating.response:
        raise FormulaError(f"The gate '{gate}' must have nothing before the ~, as in '~ a + b'.")
    used = [*parsed, gating] if len(parsed) > 1 else parsed
    columns = [column for formula in used for column in formula.columns]
    if any(column.name == response for column in columns):
        raise FormulaError(f"The response '{response}' cannot also be a predictor. Remove it.")
    rows = complete_rows(data, [response, *(c.name for c in columns)], least=_FEWEST_ROWS)
    y = varying_numbers(rows.table[response])
    scale: Scale = Identity()
    shift = 0.0
    if logged:
        assert parsed[0].response
        logs = evaluate(parsed[0].response.expression, rows.table, {}, parsed[0].response.label)
        scale = BoxCox(0.0, float(np.median(y)), 1e3 * float(y.max()))
        y, shift = logs, float(np.log(scale.unit))
    if not 1e-100 < y.std() < 1e100:
        raise DataError(f"The values of '{response}' are too extreme. Change its units.")
    blocks = _blocks(used, rows.table)
    gate_block = blocks.pop() if len(parsed) > 1 else None
    return Layout(
        _with_categories(rows, columns), response, y, scale, shift, tuple(blocks), gate_block
    )


def _blocks(formulas: list[Formula], table: pd.DataFrame) -> list[Block]:
    """Components with the same terms, in whatever order, share one block."""
    keys = [(f.response, f.intercept, frozenset(f.terms)) for f in formulas]
    designs = {key: learn_design(formulas[keys.index(key)], table) for key in dict.fromkeys(keys)}
    megabytes = 8e-6 * len(table) * sum(len(design.names) for design in designs.values())
    remedy = "Use fewer terms or rows."
    limits.refuse_past(limits.DESIGN_MEGABYTES, megabytes, "megabytes of design", remedy)
    blocks = {key: orthonormalise(design, table) for key, design in designs.items()}
    return [blocks[key] for key in keys]


def _response(formulas: list[Formula]) -> tuple[str, bool]:
    """The response's column, and whether its logarithm is modelled."""
    responses = {formula.response for formula in formulas}
    match [response and response.expression for response in responses]:
        case [Column(name, False)]:
            return name, False
        case [Apply(np.log, (Column(name),))]:
            return name, True
    raise FormulaError(
        "Every component's formula must start with the same response, either a column or its "
        "logarithm, as in 'y ~ a' or 'log(y) ~ a'."
    )


def _with_categories(rows: Rows, columns: list[Column]) -> Rows:
    """Mark numbers that serve as levels, so that no grid of predictors falls between them."""
    levels = [c.name for c in columns if c.categorical and rows.table[c.name].dtype.kind in "iuf"]
    return Rows(rows.table.astype(dict.fromkeys(levels, "category")), rows.left_out)


def _residual_sd(orthonormal: np.ndarray, y: np.ndarray) -> float:
    return float(np.std(y - (orthonormal @ y / len(y)) @ orthonormal))
