"""Every smoother sampler leaves the joint distribution of parameters and data in place."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mixcore as mx
from mixcore.models.smoother.adaptive import PILOT_WEIGHTS
from tests.geweke import alarms, drift

ONE_SWEEP = np.zeros(1, dtype=bool)
WEIGHTS = {
    "finite": mx.Dirichlet(2),
    "fixed process": mx.DirichletProcess(0.5),
    "learned process": mx.DirichletProcess(),
}


def sampler_for(rows, predictors, weights, prior=None):
    names = ["y", *(f"x{j}" for j in range(predictors))]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, len(names))), columns=names)
    model = mx.Smoother(f"y ~ {'+'.join(names[1:])}", table, weights=weights, prior=prior)
    # So few sticks that a fault at the truncation would show.
    return replace(model.samplers[0], components=4)


def draw_labels(state, rows, rng):
    state["labels"][:] = np.searchsorted(state["weights"].cumsum()[:-1], rng.random(rows))
    return state["labels"]


def draw_points(means, roots, rng):
    return means + np.linalg.solve(roots, rng.normal(size=(*means.shape, 1)))[..., 0]


def mixture_statistics(state):
    weights, means, roots = state["weights"], state["means"], state["roots"]
    top = weights.argmax()
    return {
        "largest weight": weights[top],
        "first stick": weights[int(state["order"][0])],
        "second stick": weights[int(state["order"][1])],
        "concentration": state["concentration"][0],
        "mean response": weights @ means[:, -1],
        "predictor mean": means[top, 0],
        "predictor root": roots[top, 0, 0],
        "response mean": means[top, -1],
        "response root": roots[top, -1, -1],
        "slope": roots[top, -1, -2],
    }


def textbook_drift(predictors, weights, *, wrong_df=0):
    size = predictors + 1
    tilted = np.eye(size) + 0.4
    prior = mx.NormalWishart(np.arange(size), tilted, np.linalg.inv(tilted) * 2, size + 2)
    right = sampler_for(8, predictors, weights, prior)
    swept = replace(right, prior=replace(prior, df=prior.df + wrong_df))

    def sweep(state, rng):
        labels = draw_labels(state, 8, rng)
        swept.points[:] = draw_points(state["means"][labels], state["roots"][labels], rng).T
        swept.advance(state, rng, ONE_SWEEP)

    return drift(right.draw_prior, sweep, mixture_statistics, runs=1200, length=8)


@pytest.mark.parametrize(
    ("predictors", "weights"), [(1, "finite"), (2, "fixed process"), (1, "learned process")]
)
def test_textbook_sampler(predictors, weights):
    assert not alarms(textbook_drift(predictors, WEIGHTS[weights]))


def test_harness_catches_a_wishart_update_one_degree_out():
    assert "response root" in alarms(textbook_drift(1, WEIGHTS["finite"], wrong_df=1))


def curve_at_rows(design, coefficients):
    total = 0
    for cells, term in zip(design.cell, coefficients, strict=True):
        spans = term[design.first[cells][:, None] + np.arange(4)]
        total = total + (design.values[cells] * spans).sum(axis=1)
    return total


def adaptive_drift(predictors, weights, *, spread_power=1.0):
    rows = 20
    sampler = sampler_for(rows, predictors, weights)
    # Tamer roughness keeps simulated data finite.
    vars(sampler)["roughness_priors"] = tuple(
        splines.prior(level_sd=0.5, slope_sd=1, roughness_sd=1.5, zone_scale=0.6)
        for splines in sampler.layout.splines
    )

    def sweep(state, rng):
        labels = draw_labels(state, rows, rng)
        means, roots = state["means"][labels], state["roots"][labels]
        places = draw_points(means[:, :predictors], roots[:, :predictors, :predictors], rng)
        sampler.places[:] = places.T
        slopes = -roots[:, -1, predictors:-1] / roots[:, -1, -1:]
        line = (slopes * sampler.lines.at_rows.T).sum(axis=1)
        noise = means[:, -1] + rng.normal(size=rows) / roots[:, -1, -1]
        trend, spread = map(curve_at_rows, sampler.designs, (state["trend"], state["spread"]))
        standard = trend + line + np.exp(spread_power * spread) * noise
        sampler.y[:] = sampler.layout.centre + sampler.layout.unit * standard
        sampler.layout.pilot_spread[:] = rng.normal(state["spread"], PILOT_WEIGHTS[1] ** -0.5)
        sampler.advance(state, rng, ONE_SWEEP)

    def statistics(state):
        found = mixture_statistics(state)
        found["slope variety"], found["place variety"] = state["variety"]
        for name in ("trend", "spread"):
            coefficients, roughness = state[name][-1], state[f"{name}_roughness"][-1]
            found |= {
                f"{name} level": coefficients.mean(),
                f"{name} rise": coefficients[-2] - coefficients[1],
                f"{name} bends": np.abs(np.diff(coefficients, 2)).mean(),
                f"{name} roughness": roughness[0],
                f"{name} zone": roughness[1],
            }
        return found

    return drift(sampler.draw_prior, sweep, statistics, runs=800, length=8)


@pytest.mark.parametrize(("predictors", "weights"), [(1, "finite"), (2, "learned process")])
def test_adaptive_sampler(predictors, weights):
    assert not alarms(adaptive_drift(predictors, WEIGHTS[weights]))


def test_harness_catches_a_spread_taken_for_a_variance():
    found = alarms(adaptive_drift(1, WEIGHTS["finite"], spread_power=0.5))
    assert any(name.startswith("spread") for name in found)
