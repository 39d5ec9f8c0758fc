"""The textbook model against closed forms, numerical integration and JAGS."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import mixcore as mx
from mixcore.models.smoother.labels import LabelSpace, update_labels
from mixcore.sampling.convergence import rhat_and_ess
from mixcore.sampling.evaluate import curve_draws


def fit_with_components(table, formula, weights, means, covariances):
    """A fit whose only draw is the given mixture, with the response first."""
    prior = mx.NormalWishart.for_data(table)
    model = mx.Smoother(formula, table, components=len(weights), prior=prior)
    roots = np.linalg.cholesky(np.linalg.inv(covariances)).swapaxes(1, 2)
    parts = {"weights": weights, "means": means, "roots": roots}
    fit = mx.sample(model, draws=1, warmup=0, chains=1, seed=0)
    return replace(fit, draws={name: np.array(v, float)[None, None] for name, v in parts.items()})


def noise_table(names, rows=30):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, len(names))), columns=names)


def test_a_wider_component_weighs_less_at_its_centre():
    covariances = [np.diag([1.0, 1.0]), np.diag([1.0, 9.0])]
    fit = fit_with_components(
        noise_table(["y", "x"]), "y ~ x", [0.5, 0.5], [[0, 0], [10, 0]], covariances
    )
    assert mx.trend(fit, [0])["mean"].item() == pytest.approx(2.5)


@pytest.mark.parametrize("predictors", [["a"], ["a", "b", "c"]])
def test_conditionals_match_integrals_of_the_joint_density(predictors):
    rng, size = np.random.default_rng(1), len(predictors) + 1
    weights, means = rng.dirichlet(np.ones(3)), rng.normal(size=(3, size))
    covariances = stats.wishart(size + 2, np.eye(size) / 4).rvs(3, random_state=rng)
    table, formula = noise_table(["y", *predictors]), f"y ~ {'+'.join(predictors)}"
    fit = fit_with_components(table, formula, weights, means, covariances)
    at = table[predictors].head(1)
    y = np.linspace(-15, 15, 30_001)
    points = np.column_stack([y, np.tile(at.to_numpy(), (len(y), 1))])
    parts = zip(weights, means, covariances, strict=True)
    joint = sum(w * stats.multivariate_normal(m, c).pdf(points) for w, m, c in parts)
    density = joint / integrate.trapezoid(joint, y)
    cdf = integrate.cumulative_trapezoid(density, y, initial=0)

    assert mx.trend(fit, at)["mean"].item() == pytest.approx(integrate.trapezoid(y * density, y))
    assert mx.density(fit, at, grid=y[::500])["density"].to_numpy() == pytest.approx(density[::500])
    found = mx.quantiles(fit, at, probs=[0.001, 0.3, 0.5, 0.97])
    assert np.interp(found["value"], y, cdf) == pytest.approx(found["prob"], abs=1e-6)


def test_labels_follow_their_exact_probabilities():
    rng, rows = np.random.default_rng(2), 200_001
    weights, means = rng.dirichlet(np.full(5, 3)), rng.normal(size=(5, 3)) / 2
    roots = np.tril(rng.normal(size=(5, 3, 3)) / 3, -1) + np.eye(3) * rng.uniform(0.7, 2, (5, 1, 3))
    point = np.array([0.3, -0.2, 0.5])
    labels = np.zeros(rows, np.uint8)
    points = np.repeat(point[:, None], rows, axis=1)
    update_labels(points, weights, means, roots, labels, LabelSpace.of(5, 3), rng)
    covariances = np.linalg.inv(roots.swapaxes(1, 2) @ roots)
    exact = weights * [
        stats.multivariate_normal(m, c).pdf(point) for m, c in zip(means, covariances, strict=True)
    ]
    assert stats.chisquare(np.bincount(labels), rows * exact / exact.sum()).pvalue > 1e-3


@pytest.mark.parametrize("concentration", [0.5, 3.0])
def test_process_prior_gives_the_expected_number_of_clusters(concentration):
    """When all components are pinned to one normal, the data say nothing about the labels."""
    rows, pinned = 50, 1e9
    prior = mx.NormalWishart([0, 0], pinned * np.eye(2), pinned * np.eye(2), pinned)
    weights = mx.DirichletProcess(concentration)
    model = mx.Smoother("y ~ x", noise_table(["y", "x"], rows), weights=weights, prior=prior)
    occupied = mx.sample(model, draws=4000, thin=3, seed=0).draws["occupied"]
    error = occupied.std() / np.sqrt(rhat_and_ess(occupied[None])[1][0])
    expected = (concentration / (concentration + np.arange(rows))).sum()
    assert abs(occupied.mean() - expected) < 4 * error
    assert (concentration / (1 + concentration)) ** (model.component_count - 1) < 1e-4


def test_igg_agrees_with_jags(shared):
    prior = mx.NormalWishart([4, 4], 0.1 * np.eye(2), 4 * np.eye(2), df=16)
    data = mx.read_table(shared / "data" / "igg.csv")
    model = mx.Smoother("igg ~ age", data, components=20, weights=mx.Dirichlet(40), prior=prior)
    reference = pd.read_csv(shared / "reference" / "igg_finite_jags.csv")
    ages, chains = reference["x"].unique(), 24
    fit = mx.sample(model, draws=1000, thin=5, chains=chains, seed=1)

    def estimates(chain):
        one = replace(fit, draws={name: v[chain : chain + 1] for name, v in fit.draws.items()})
        assert len(curve_draws(one.draws)["weights"]) == 1000
        trend = mx.trend(one, ages, level=0.8)[["mean", "lower", "upper"]]
        quantiles = mx.quantiles(one, ages, probs=[0.1, 0.25, 0.5, 0.75, 0.9])["mean"]
        return np.hstack([trend, quantiles.to_numpy().reshape(-1, 5)]).ravel()

    order = ["trend", "trend_p10", "trend_p90", "q10", "q25", "q50", "q75", "q90"]
    assert reference["quantity"].tolist() == order * len(ages)
    ours = np.array([estimates(chain) for chain in range(chains)])
    error = np.hypot(ours.std(axis=0, ddof=1) / np.sqrt(chains), reference["mcse"])
    misses = (ours.mean(axis=0) - reference["value"]) / error
    assert np.abs(misses).max() < stats.norm.isf(1e-3 / 2 / len(misses))
