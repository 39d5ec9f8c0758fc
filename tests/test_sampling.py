"""The runner, over every kind of model."""

import itertools

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import mixcore as mx
from mixcore.sampling import chains, runner

FAITHFUL = mx.datasets.load("faithful")[["waiting", "eruption"]]
MODELS = {
    "default": lambda: mx.Smoother("waiting ~ eruption", FAITHFUL),
    "stiff groups": lambda: mx.Smoother(
        "waiting ~ eruption",
        FAITHFUL.assign(half=FAITHFUL.index % 2),
        by="half",
        prior=mx.AdaptivePrior(0.3),
    ),
    "textbook": lambda: mx.Smoother(
        "waiting ~ eruption",
        FAITHFUL,
        prior=mx.NormalWishart.for_data(FAITHFUL),
        weights=mx.DirichletProcess(),
    ),
    "regression": lambda: mx.RegressionMixture(
        ["waiting ~ eruption", "waiting ~ 1"], FAITHFUL, gate="~ eruption"
    ),
}


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return MODELS[request.param]()


def assert_same_draws(first, second):
    assert first.draws.keys() == second.draws.keys()
    for name, values in first.draws.items():
        np.testing.assert_array_equal(values, second.draws[name])


def rerun(fit):
    settings = {name: getattr(fit, name) for name in ("warmup", "thin", "chains", "seed")}
    return mx.sample(fit.model, draws=fit.kept, **settings)


def test_extending_is_like_asking_for_more_at_first(model):
    short = mx.sample(model, draws=7, warmup=120, thin=3, chains=2, seed=5)
    longer = mx.extend(short, draws=6)
    assert (short.kept, longer.kept) == (7, 13)
    assert_same_draws(longer, rerun(longer))


def test_a_run_stopped_after_any_chunk_is_a_shorter_run(model, monkeypatch):
    monkeypatch.setattr(chains, "_FIRST_CHUNK_WORK", 1)
    monkeypatch.setattr(chains, "_CHUNK_SECONDS", 0)
    monkeypatch.setattr(chains, "_FEWEST_SWEEPS", 1)
    steps = list(mx.run(model, draws=3, warmup=4, thin=2, chains=2, seed=5, threads=1))
    assert [step.fit.sweeps for step in steps] == list(range(2, 11))
    monkeypatch.undo()
    for step in steps:
        assert_same_draws(step.fit, rerun(step.fit))
    assert_same_draws(mx.extend(steps[-2].fit, draws=1), steps[-1].fit)


def test_chains_and_seeds_differ(model):
    fits = [mx.sample(model, draws=1, warmup=0, chains=2, seed=seed) for seed in (1, 2)]
    firsts = [values.tobytes() for fit in fits for values in next(iter(fit.draws.values()))]
    assert len(set(firsts)) == 4


def test_an_open_ended_run_converges_and_can_be_repeated():
    fit = mx.sample(MODELS["default"](), seed=1)
    diagnosis = mx.diagnose(fit)
    assert diagnosis.converged
    assert diagnosis.rhat <= 1.01
    assert diagnosis.ess >= 400
    assert_same_draws(fit, rerun(fit))


def test_a_spent_budget_is_said_plainly(monkeypatch):
    monkeypatch.setattr(runner, "_BUDGET_SWEEPS", (1, 1_500))
    monkeypatch.setattr("mixcore.sampling.convergence.ESS_BAR", np.inf)
    with pytest.warns(mx.ConvergenceWarning, match="not converged after 1,500 sweeps"):
        fit = mx.sample(MODELS["default"](), chains=2, seed=1)
    assert (fit.warmup, fit.thin, fit.kept) == (500, 2, 500)
    assert_same_draws(fit, rerun(fit))


def test_chains_that_disagree_are_reported():
    fit = mx.sample(MODELS["default"](), draws=200, seed=1)
    fit.draws["trend"][0] += 1
    diagnosis = mx.diagnose(fit)
    assert not diagnosis.converged
    assert "disagree" in diagnosis.messages[0]


def test_a_fit_with_one_draw_can_still_be_examined(model):
    (step,) = itertools.islice(mx.run(model, draws=1, warmup=0, chains=1, seed=0), 1)
    assert not mx.diagnose(step.fit).converged
    assert np.isfinite(mx.summary(step.fit)["mean"]).all()


@pytest.mark.parametrize("rows", [700, 2000, 5000])  # BLAS splits only some shapes unevenly.
def test_the_threads_of_linear_algebra_change_no_bit(rows):
    table, results = mx.lab.Scenario(rows=rows).table(), []
    for threads in (1, 2):
        with threadpool_limits(threads, "blas"):
            fit = mx.sample(mx.Smoother("y ~ x", table), draws=50, warmup=0, seed=1)
            results.append(mx.trend(fit).to_numpy())
    np.testing.assert_array_equal(*results)
