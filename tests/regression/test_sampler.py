"""The kernels, against the joint distribution and against scipy."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import special, stats

from mixcore.models.regression.gibbs import gibbs_update
from mixcore.models.regression.modes import height_at
from mixcore.models.regression.posterior import Posterior, log_posterior, new_batch
from mixcore.models.regression.sweep import TRIAL_JUMPS, Modes, run_sweeps
from tests.geweke import alarms, drift

SHAPE, RATE, BEND, TAIL = 2.5, 0.3, 0.8, 1.5


def posterior(components, rows=8):
    """The first component has a line, the others a level, and every stick a line."""
    x = np.linspace(-1.5, 1.5, rows)
    sizes = [2] + [1] * (components - 1) + [2] * (components - 1)
    count, own = sum(sizes), components + 1
    return Posterior(
        y=np.zeros(rows),
        columns=np.array([np.ones(rows), x]),
        first_column=np.zeros(len(sizes), dtype=np.int64),
        edges=np.cumsum([0, *sizes]),
        prior_mean=np.where(np.arange(count) < own, 0.4, 0.0),
        prior_precision=np.linspace(0.7, 1.5, count),
        shape=SHAPE,
        rate=RATE,
        bend=BEND,
        tail=TAIL,
        guarded=False,
    )


def mixture(post, theta):
    count, edges = post.components, post.edges.tolist()
    lines = np.array([theta[a:b] @ post.columns[: b - a] for a, b in pairwise(edges)])
    passing, weights = special.ndtr(lines[count:]), np.ones((count, post.y.size))
    weights[1:] = passing.cumprod(axis=0)
    weights[:-1] *= 1 - passing
    return weights, lines[:count], np.exp(theta[-count:, None])


def prior_draw(post, rng):
    precisions = np.empty(0)
    while len(precisions) < post.components:
        tried = rng.gamma(SHAPE, 1 / RATE, 64)
        precisions = np.append(precisions, tried[rng.random(64) < (1 + BEND * tried) ** -TAIL])
    coefficients = rng.normal(post.prior_mean, post.prior_precision**-0.5)
    return np.concatenate([coefficients, -0.5 * np.log(precisions[: post.components])])


def simulate(post, theta, rng):
    weights, means, sds = mixture(post, theta)
    labels = (weights.cumsum(axis=0)[:-1] < rng.random(post.y.size)).sum(axis=0)
    return np.choose(labels, means) + sds[labels, 0] * rng.standard_normal(post.y.size)


def whole_sweep(post, *, acceptance):
    """Sweeps shaped by two made-up modes; a high past acceptance leaves mostly jumps."""
    size = post.edges[-1] + post.components
    rng = np.random.default_rng(5)
    factors = np.tril(rng.normal(0, 0.1, (2, size, size))) + np.multiply.outer(
        [1.2, 1.6], np.eye(size)
    )
    modes = Modes(rng.normal(0, 0.3, (2, size)), factors, np.array([0.7, 0.3]))
    tally = np.array([TRIAL_JUMPS, acceptance * TRIAL_JUMPS, 0.0])
    keep, out = np.zeros(3, dtype=bool), np.empty((0, size))
    return lambda given, theta, rng: run_sweeps(
        given, modes, theta, height_at(given, theta), tally, keep, out, rng
    )


def gibbs_alone(post):
    batch = new_batch(post.components)
    return lambda given, theta, rng: gibbs_update(given, theta, batch, rng)


def geweke(post, update):
    def sweep(theta, rng):
        update(post._replace(y=simulate(post, theta, rng)), theta, rng)

    def statistics(theta):
        return {f"theta{j}": value for j, value in enumerate(theta)}

    return alarms(drift(lambda rng: prior_draw(post, rng), sweep, statistics, runs=900, length=6))


@pytest.mark.parametrize("components", [2, 3])
def test_the_gibbs_update_keeps_the_joint_distribution(components):
    post = posterior(components)
    assert not geweke(post, gibbs_alone(post))


@pytest.mark.parametrize(("components", "acceptance"), [(2, 0), (3, 0), (2, 1)])
def test_the_whole_sweep_keeps_the_joint_distribution(components, acceptance):
    post = posterior(components)
    assert not geweke(post, whole_sweep(post, acceptance=acceptance))


@pytest.mark.parametrize("fault", [{"shape": SHAPE + 0.5}, {"tail": TAIL - 0.5}])
def test_the_harness_catches_an_update_that_is_off_by_a_half(fault):
    post = posterior(2)
    right = gibbs_alone(post)
    assert geweke(post, lambda given, theta, rng: right(given._replace(**fault), theta, rng))


def test_the_guarded_sweep_samples_the_prior_times_the_likelihood_inside_the_guard():
    rng = np.random.default_rng(0)
    post = posterior(2)._replace(y=rng.normal(0.4, 1, 8), guarded=True)
    thetas = np.array([prior_draw(post, rng) for _ in range(8_000)])
    parts = np.array(
        [
            w * np.exp(-0.5 * ((post.y - m) / s) ** 2) / s
            for w, m, s in (mixture(post, t) for t in thetas)
        ]
    )
    held = (parts / parts.sum(axis=1, keepdims=True)).sum(axis=2)
    weights = parts.sum(axis=1).prod(axis=1) * (held >= [3, 2]).all(axis=1)
    starts = thetas[rng.choice(len(thetas), 400, p=weights / weights.sum())]
    sweep, ends = whole_sweep(post, acceptance=0), starts.copy()
    for theta in ends:
        for _ in range(5):
            sweep(post, theta, rng)
    effective = weights.sum() ** 2 / (weights**2).sum()
    error = ends.std(axis=0) * np.sqrt(1 / len(ends) + 1 / effective)
    assert (np.abs(ends.mean(axis=0) - np.average(thetas, 0, weights)) < 4 * error).all()
    assert all(height_at(post, theta) > -np.inf for theta in ends)


@pytest.mark.parametrize("components", [1, 2, 4])
def test_the_density_and_gradient_agree_with_scipy(components):
    rng = np.random.default_rng(components)
    post = posterior(components, rows=2100)._replace(y=rng.standard_t(3, 2100))

    def oracle(theta):
        weights, means, sds = mixture(post, theta)
        rows = special.logsumexp(stats.norm.logpdf(post.y, means, sds), b=weights, axis=0)
        gaps, t = theta[: post.edges[-1]] - post.prior_mean, sds**-2
        spreads = stats.gamma.logpdf(t, SHAPE, scale=1 / RATE) - TAIL * np.log1p(BEND * t)
        return rows.sum() - 0.5 * post.prior_precision @ gaps**2 + (spreads + np.log(t)).sum()

    first, second = prior_draw(post, rng), prior_draw(post, rng)
    gradient = np.empty(first.size)
    heights = [log_posterior(post, t, new_batch(components), gradient) for t in (second, first)]
    assert heights[1] - heights[0] == pytest.approx(oracle(first) - oracle(second), abs=1e-5)
    slopes = [(oracle(first + h) - oracle(first - h)) / 2e-5 for h in 1e-5 * np.eye(first.size)]
    np.testing.assert_allclose(gradient, slopes, rtol=1e-5, atol=1e-3)
