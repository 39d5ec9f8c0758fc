"""Reading draws: the conditional mixture, and labels that agree.

The draws are `comp1`... (coefficients), `sigma` (component), `gate` (stick, coefficient) and
`solution`, the nearest of the modes that the chains move between.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mixcore.mixture import Mixture
from mixcore.models.base import Arrays
from mixcore.models.regression import labels
from mixcore.models.regression.gate import stick_weights
from mixcore.models.regression.layout import Layout
from mixcore.numerics.compiler import kernel

_TYPICAL_ROWS = 200
_DRAWS_AT_ONCE = 2_000


def coefficients(layout: Layout, draws: Arrays) -> dict[str, np.ndarray]:
    """Each block's coefficients, which are the last axis."""
    count = len(layout.components)
    return {
        name: draws[name] if j < count else draws["gate"][..., j - count, :]
        for j, name in enumerate(layout.blocks)
    }


def conditional(layout: Layout, draws: Arrays) -> Callable[[pd.DataFrame], Mixture]:
    count, total = len(layout.components), len(draws["sigma"])
    blocks = list(layout.blocks.values())
    by_column = [np.array(values.T, order="C") for values in coefficients(layout, draws).values()]
    sigmas = np.array(draws["sigma"].T, order="C")

    def mixture(table: pd.DataFrame) -> Mixture:
        designs = {block: block.design.columns(table) for block in set(blocks)}
        means = np.full((len(table), count, total), -layout.shift)
        eta = np.zeros((len(table), count - 1, total))
        for j, (block, values) in enumerate(zip(blocks, by_column, strict=True)):
            _add_lines(designs[block], values, *((means, j) if j < count else (eta, j - count)))
        return Mixture(stick_weights(eta), means, np.tile(sigmas, (len(table), 1, 1)), layout.scale)

    return mixture


@kernel
def _add_lines(columns: np.ndarray, values: np.ndarray, out: np.ndarray, k: int) -> None:
    """Add design times coefficients to out[:, k]. Unlike BLAS, it skips a factor's many zeros."""
    for i in range(len(out)):
        for j in range(len(columns)):
            line, by_draw, x = out[i, k], values[j], columns[j, i]
            if x != 0:
                for s in range(line.size):
                    line[s] += x * by_draw[s]


def typical_weights(layout: Layout, draws: Arrays, rows: int = _TYPICAL_ROWS) -> np.ndarray:
    """Each component's weight, averaged over a spread of the fitted rows, as (draw, component)."""
    table = layout.rows.table
    picks = np.random.default_rng(0).choice(len(table), min(rows, len(table)), replace=False)
    some = table.iloc[picks[:1] if layout.constant_gate else picks]
    parts = (
        {name: values[start : start + _DRAWS_AT_ONCE] for name, values in draws.items()}
        for start in range(0, len(draws["sigma"]), _DRAWS_AT_ONCE)
    )
    return np.concatenate(
        [conditional(layout, part)(some).weights.mean(axis=0).T for part in parts]
    )


def relabelled(layout: Layout, draws: Arrays) -> tuple[Arrays, float]:
    """Draws shaped (draw, ...) with agreeing labels, and the share whose labels are in doubt.

    Interchangeable components end up numbered by their mean fitted value, lowest first.
    """
    orders = labels.orderings(layout.kinds)
    if len(orders) == 1:
        return draws, 0.0
    features = _features(layout, draws)
    follows = labels.gate_can_follow(orders, constant_gate=layout.constant_gate)
    order, certainty = labels.match_labels(features, orders)
    doubtful = certainty < 0.95
    if not follows.all():
        # The earlier components cannot be renumbered, so any draw that swaps them is in doubt.
        roles = np.argsort(order, axis=1)[:, :-2]
        seen, counts = np.unique(roles, axis=0, return_counts=True)
        doubtful |= (roles != seen[counts.argmax()]).any(axis=1)
        order, _ = labels.match_labels(features, orders[follows])
    levels = np.take_along_axis(features[..., 2], order, axis=1).mean(axis=0)
    order = order[:, max(orders[follows], key=lambda final: levels[final] @ np.arange(len(levels)))]
    renumbered = dict(draws, sigma=np.take_along_axis(draws["sigma"], order, axis=1))
    for k, sources in enumerate(order.T):
        values = renumbered[f"comp{k + 1}"] = draws[f"comp{k + 1}"].copy()
        for source in np.unique(sources):
            values[sources == source] = draws[f"comp{source + 1}"][sources == source]
    constant = layout.constant_gate
    renumbered["gate"] = labels.renumber_gate(draws["gate"], order, constant_gate=constant)
    return renumbered, float(doubtful.mean())


def _features(layout: Layout, draws: Arrays) -> np.ndarray:
    """What tells components apart: spread, weight, level and slopes, all free of units."""
    features = np.zeros((*draws["sigma"].shape, 2 + max(map(len, layout.components))))
    features[..., 0] = np.log(draws["sigma"])
    features[..., 1] = np.sqrt(typical_weights(layout, draws))
    for k, block in enumerate(layout.components):
        coordinates = block.coordinates(draws[f"comp{k + 1}"]) / layout.y.std()
        features[:, k, 2 : 2 + len(block)] = coordinates
    return features
