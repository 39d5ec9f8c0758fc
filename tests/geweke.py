"""Geweke's joint-distribution test, for any sampler.

Alternating "data given parameters" with a sweep leaves the joint distribution in place only if
the sweep is right. Each of many short runs starts from an exact joint draw, so the runs are
independent, and a statistic's change over a run has mean zero with an honest standard error.
"""

import numpy as np
from scipy import stats

FALSE_ALARM = 1e-3


def drift(draw_prior, sweep_on_fresh_data, statistics, *, runs=1500, length=10, seed=0):
    """The z-score of each statistic's change, and of the change in its spread, by name.

    draw_prior(rng) gives a state; sweep_on_fresh_data(state, rng) simulates data from the state
    and updates it in place; statistics(state) gives a dict of numbers.
    """
    rng = np.random.default_rng(seed)
    before, after = [], []
    for _ in range(runs):
        state = draw_prior(rng)
        start = statistics(state)
        before.append(list(start.values()))
        for _ in range(length):
            sweep_on_fresh_data(state, rng)
        after.append(list(statistics(state).values()))
    values = np.array([before, after], dtype=float)
    assert np.isfinite(values).all()
    # Ranks keep heavy-tailed priors from spoiling the normal approximation.
    ranks = stats.rankdata(values.reshape(2 * runs, -1), axis=0).reshape(values.shape) - runs
    scores = {}
    for suffix, (first, last) in {"": ranks, " (spread)": np.abs(ranks)}.items():
        change = last - first
        error = np.maximum(change.std(axis=0, ddof=1), 1e-12) / np.sqrt(runs)
        scores |= {n + suffix: z for n, z in zip(start, change.mean(axis=0) / error, strict=True)}
    return scores


def alarms(scores):
    """The statistics that moved too far; a right sampler has none, bar one time in a thousand."""
    bound = stats.norm.isf(FALSE_ALARM / 2 / len(scores))
    return {name: round(z, 1) for name, z in scores.items() if abs(z) > bound}
