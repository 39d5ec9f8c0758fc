"""Making the labels of interchangeable components agree across draws and chains."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from mixcore.models.regression.gate import stick_probits, stick_weights

_MOST_ROUNDS = 10
_TRAINING_DRAWS = 500
_RANKED_FEATURES = 3
_TINY = 1e-12


def orderings(kinds: Sequence[int]) -> np.ndarray:
    """Every renumbering that keeps each component's formula, the identity first."""
    every = np.array(list(permutations(range(len(kinds)))))
    return every[(np.take(kinds, every) == kinds).all(axis=1)]


def gate_can_follow(orders: np.ndarray, *, constant_gate: bool) -> np.ndarray:
    """Which renumberings leave the model the same, once the gate is transformed to match.

    Constant weights can be broken off the stick in any order. Weights that depend on predictors
    cannot, except that negating the last stick swaps the last two components.
    """
    return constant_gate | (orders[:, :-2] == np.arange(orders.shape[1])[:-2]).all(axis=1)


def renumber_gate(gate: np.ndarray, order: np.ndarray, *, constant_gate: bool) -> np.ndarray:
    """The gate, shaped (draw, stick, coefficient), once component order[draw, k] is called k."""
    if constant_gate and gate.shape[1] > 1:
        weights = stick_weights(np.array(gate, order="C"))
        return stick_probits(np.take_along_axis(weights, order[..., None], axis=1))
    renumbered = gate.copy()
    renumbered[order[:, -1] < order[:, -2], -1] *= -1
    return renumbered


def match_labels(features: np.ndarray, orders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each draw's best ordering and its probability, given (draw, component, feature) values.

    As in Celeux (1998), each label has a centre and a spread, and every draw takes the ordering
    that brings it closest to them. Of several starts, the one that ends tightest is used.
    """
    some = features[:: -(-len(features) // _TRAINING_DRAWS)]
    identity = np.arange(features.shape[1])
    # Start from labels that rank the components by a leading feature, or that match a single draw.
    starts = [
        orders[(some[..., j][:, orders] @ identity).argmax(axis=1)] for j in range(_RANKED_FEATURES)
    ]
    overall = np.broadcast_to(some.std(axis=(0, 1)) + _TINY, some.shape[1:])
    starts.append(_closest(some, some[len(some) // 2], overall, orders)[0])
    settled = [_settle(some, start, orders) for start in starts]
    centres, spreads = min(settled, key=lambda found: np.log(found[1]).sum())
    parts = np.array_split(features, -(-len(features) // _TRAINING_DRAWS))
    order, certainty = zip(*(_closest(p, centres, spreads, orders) for p in parts), strict=True)
    return np.concatenate(order), np.concatenate(certainty)


def _settle(
    features: np.ndarray, order: np.ndarray, orders: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    for _ in range(_MOST_ROUNDS):
        matched = np.take_along_axis(features, order[..., None], axis=1)
        centres, spreads = matched.mean(axis=0), matched.std(axis=0) + _TINY
        previous, order = order, _closest(features, centres, spreads, orders)[0]
        if (order == previous).all():
            break
    return centres, spreads


def _closest(
    features: np.ndarray, centres: np.ndarray, spreads: np.ndarray, orders: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    fits = -0.5 * (((features[:, None] - centres[:, None]) / spreads[:, None]) ** 2).sum(axis=3)
    pairings = np.eye(orders.shape[1])[orders].reshape(len(orders), -1)
    totals = fits.reshape(len(fits), -1) @ pairings.T
    odds = np.exp(np.maximum(totals - totals.max(axis=1, keepdims=True), -50))
    return orders[totals.argmax(axis=1)], 1 / odds.sum(axis=1)
