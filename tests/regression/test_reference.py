"""The vignette, against bmixlm's own results and the values that it was simulated from."""

import numpy as np
import pandas as pd
import pytest

import mixcore as mx
from tests.regression.conftest import estimates, fit


@pytest.fixture(scope="module")
def reference(shared):
    def ours(name):
        block, term = name.replace("(", "").replace(")", "").split(".")
        return (
            (f"comp{term[-1]}", "sigma")
            if block == "error"
            else (block.replace("probit", "gate"), term)
        )

    table = pd.read_csv(shared / "reference" / "vignette_bmixlm.csv")
    return table.set_index(pd.MultiIndex.from_tuples(map(ours, table["parameter"])))


def test_the_flat_prior_gives_bmixlms_posterior(flat_fit, reference):
    ours = estimates(flat_fit).loc[reference.index]
    error = np.hypot(ours["sd"] / np.sqrt(ours["ess"]), reference["mcse"])
    assert ((ours["mean"] - reference["mean"]).abs() < 4 * error).all()
    assert ((ours["sd"] - reference["sd"]).abs() < 4 * error).all()


def test_the_default_prior_lands_within_a_quarter_of_an_sd(default_fit, reference):
    ours = estimates(default_fit).loc[reference.index]
    assert ((ours["mean"] - reference["mean"]).abs() < reference["sd"] / 4).all()


def test_the_rows_agree_with_predict_all(flat_fit, vignette, shared):
    theirs = pd.read_csv(shared / "reference" / "vignette_bmixlm_rows.csv")
    ours, draws = (f(flat_fit, vignette.head(50)) for f in (mx.membership, mx.membership_draws))
    names = {"y1": "fitted_1", "y2": "fitted_2", "r1": "residual_1", "r2": "residual_2"}
    for their_name, name in (names | {"p": "p_2", "q": "q_2"}).items():
        spread = draws[name[:-2]][..., int(name[-1]) - 1].std(axis=(0, 1))
        # Their 20,000 draws are worth about 1,700, and ours here about 1,000.
        error = spread * np.sqrt(1 / 1000 + 1 / 1700)
        assert ((ours[name] - theirs[their_name]).abs() < 4 * error + 1e-5).all(), name


@pytest.mark.parametrize(
    ("first", "second", "gate", "waic", "effective"),
    [
        ("a + b + c", "c + d + e", "f + g", 1809.0, 13.0),
        ("a + b", "c + d + e", "f + g", 1847.3, 12.2),
        ("a + b + c + d", "c + d + e", "f + g", 1810.2, 14.1),
        ("a + b + c", "d + e", "f + g", 1809.9, 12.1),
        ("1", "1", "1", 2085.4, 4.6),
    ],
)
def test_waic_agrees_with_bmixlm(flat_fit, first, second, gate, waic, effective):
    model = flat_fit.model.replace(formulas=[f"y ~ {first}", f"y ~ {second}"], gate=f"~ {gate}")
    found = mx.compare({"fit": fit(model, draws=500)}).loc["fit"]
    # Either program's runs differ by about 0.5, and the effective parameters by half of that.
    assert found["waic"] == pytest.approx(waic, abs=3 * 0.5)
    assert found["p_waic"] == pytest.approx(effective, abs=3 * 0.25)


def test_the_true_values_are_recovered(default_fit):
    truth = pd.DataFrame(mx.datasets.catalogue()["vignette"].truth).T.stack().dropna()
    ours = estimates(default_fit)
    assert set(truth.index) == set(ours.index)
    assert ((ours["mean"] - truth.loc[ours.index].to_numpy()).abs() < 3 * ours["sd"]).all()


def test_the_slowest_parameter_mixes_almost_independently(default_fit):
    assert estimates(default_fit)["ess"].min() > 0.5 * default_fit.chains * default_fit.kept
