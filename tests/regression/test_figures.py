import numpy as np
import pandas as pd
import pytest

import mixcore as mx
from tests.regression.conftest import fit

RNG = np.random.default_rng(0)
AWKWARD = pd.DataFrame(
    {
        "q_1": np.exp(RNG.normal(size=80)),
        "day": pd.date_range("2024-01-01", periods=80, tz="Europe/Paris"),
        "component": RNG.choice(["<b>", "two"], 80),
        "p": RNG.random(80),
    },
    index=[7] * 80,
)


@pytest.mark.parametrize(
    ("formulas", "gate"),
    [
        (["q_1 ~ day"], "~ 1"),
        (["log(q_1) ~ p", "log(q_1) ~ 1", "log(q_1) ~ day"], "~ p"),
        (["q_1 ~ component"] * 2, "~ component"),
        (["q_1 ~ 1"] * 2, "~ 1"),
    ],
)
def test_every_figure_copes_with_awkward_columns(formulas, gate):
    fitted = fit(mx.RegressionMixture(formulas, AWKWARD, gate=gate), draws=15, warmup=10, chains=2)
    plots = ["coefficients", "errors", "residuals", "decomposition", "predictions"]
    for name in plots + ["components", "gate"] * bool(fitted.model.predictors):
        figure = getattr(mx.plot, name)(fitted)
        assert len(figure.data) >= 1
        assert "<b>" not in str(figure.to_dict()["data"])
    assert len(mx.predict(fitted)) == len(AWKWARD)
    assert len(mx.suggest_terms(fitted).rows) == len(AWKWARD)


def test_the_gate_figure_shows_the_probabilities_along_the_chosen_predictor(default_fit):
    (second,) = mx.plot.gate(default_fit, along="g").select_traces({"name": "Component 2"})
    expected = mx.membership(default_fit, mx.grid(default_fit, along="g", points=len(second.y)))
    np.testing.assert_allclose(second.y, expected["p_2"])


def test_true_values_are_marked_on_their_own_rows(default_fit):
    marks = mx.plot.coefficients(default_fit, truth={"comp2": {"d": 1.2}}).data[-1]
    (row,) = np.flatnonzero(np.isfinite(marks.x))
    assert tuple(mx.summary(default_fit).loc[row, ["block", "term"]]) == ("comp2", "d")
