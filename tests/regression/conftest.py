import pytest

import mixcore as mx

FORMULAS, GATE = ["y ~ a + b + c", "y ~ c + d + e"], "~ f + g"


def fit(model, *, draws=250, seed=1, **options):
    return mx.sample(model, draws=draws, seed=seed, progress=False, **{"warmup": 200} | options)


def estimates(fitted):
    return mx.summary(fitted).set_index(["block", "term"])


@pytest.fixture(scope="session")
def vignette():
    return mx.datasets.load("vignette")


@pytest.fixture(scope="session")
def tone():
    return mx.datasets.load("tonedata")


@pytest.fixture(scope="session")
def default_fit(vignette):
    return fit(mx.RegressionMixture(FORMULAS, vignette, gate=GATE), draws=1000)


@pytest.fixture(scope="session")
def flat_fit(default_fit):
    return fit(default_fit.model.replace(prior=mx.FlatPrior()), draws=1000)
