"""Reading draws: the conditional mixture, and labels that agree.

The draws are `comp1`... (coefficients), `sigma` (component), `gate` (stick, coefficient) and
`solution`, the nearest of the modes that the chains move between.
"""

import numpy as np
import pandas as pd

from mixcore.mixture import Mixture
from mixcore.models.base import Arrays
from mixcore.models.regression import labels
from mixcore.models.regression.gate import stick_weights
from mixcore.models.regression.layout import Layout

_TYPICAL_ROWS = 200
_DRAWS_AT_ONCE = 2_000


def coefficients(layout: Layout, draws: Arrays) -> dict[str, np.ndarray]:
    """Each block's coefficients, which are the last axis."""
    count = len(layout.components)
    return {
        name: draws[name] if j < count else draws["gate"][..., j - count, :]
        for j, name in enumerate(layout.blocks)
    }


def mixture(layout: Layout, draws: Arrays, table: pd.DataFrame) -> Mixture:
    count, blocks = len(layout.components), layout.blocks
    designs = {block: block.design.columns(table).T for block in set(blocks.values())}
    means = np.empty((len(table), count, len(draws["sigma"])))
    eta = np.empty((len(table), count - 1, len(draws["sigma"])))
    for j, (name, values) in enumerate(coefficients(layout, draws).items()):
        out = means[:, j] if j < count else eta[:, j - count]
        np.matmul(designs[blocks[name]], values.T, out=out)
    if layout.shift:
        means -= layout.shift
    sds = np.empty_like(means)
    sds[:] = draws["sigma"].T
    return Mixture(stick_weights(eta), means, sds, layout.scale)


def typical_weights(layout: Layout, draws: Arrays, rows: int = _TYPICAL_ROWS) -> np.ndarray:
    """Each component's weight, averaged over a spread of the fitted rows, as (draw, component)."""
    table = layout.rows.table
    picks = np.random.default_rng(0).choice(len(table), min(rows, len(table)), replace=False)
    some = table.iloc[picks[:1] if layout.constant_gate else picks]
    parts = (
        {name: values[start : start + _DRAWS_AT_ONCE] for name, values in draws.items()}
        for start in range(0, len(draws["sigma"]), _DRAWS_AT_ONCE)
    )
    return np.concatenate([mixture(layout, part, some).weights.mean(axis=0).T for part in parts])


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
        doubtful |= ~labels.gate_can_follow(order, constant_gate=False)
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
