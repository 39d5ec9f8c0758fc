"""Units, labels, modes and hard cases."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import special

import mixcore as mx
from mixcore.models.regression.gate import stick_probits, stick_weights
from mixcore.sampling.evaluate import every_draw
from tests.regression.conftest import estimates, fit


def said(fitted):
    return " ".join(mx.diagnose(fitted).messages)


def three_lines(rows=450):
    rng = np.random.default_rng(3)
    x, label = rng.uniform(-1, 1, rows), rng.choice(3, rows, p=[0.2, 0.3, 0.5])
    y = np.array([-3, 0, 3])[label] + np.array([1, -2, 0.5])[label] * x
    return pd.DataFrame({"x": x, "y": y + 0.3 * rng.standard_normal(rows)})


@pytest.mark.parametrize(("factor", "offset"), [(1e-3, 0), (1, 1e6), (1e9, -1e6)])
def test_units_change_nothing_but_the_units(vignette, factor, offset):
    model = mx.RegressionMixture(["y ~ a * b + c", "y ~ c + d + e"], vignette, gate="~ f + g")
    moved = vignette.assign(y=vignette.y * factor, a=vignette.a + offset, f=vignette.f + offset)
    ours, theirs = (fit(m, draws=50, warmup=20) for m in (model, model.replace(data=moved)))
    before, after = mx.membership(ours), mx.membership(theirs)
    np.testing.assert_allclose(after["fitted_1"] / factor, before["fitted_1"], atol=1e-3)
    np.testing.assert_allclose(after["q_2"], before["q_2"], atol=1e-3)
    np.testing.assert_allclose(theirs.draws["sigma"] / factor, ours.draws["sigma"], rtol=1e-2)


def test_the_flat_prior_says_when_its_units_matter(flat_fit, vignette):
    assert "inflates" not in said(flat_fit)
    assert "inflates" in said(fit(flat_fit.model.replace(data=vignette.assign(y=vignette.y / 1e3))))


def test_one_component_is_least_squares_however_small_the_noise():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": np.arange(30.0), "y": 5 + np.arange(30) + rng.normal(0, 1e-4, 30)})
    ours = estimates(fit(mx.RegressionMixture(["y ~ x"], table))).loc["comp1"]
    (slope, intercept), (squares,), *_ = np.polyfit(table.x, table.y, 1, full=True)
    error = ours["sd"] / np.sqrt(ours["ess"])
    assert (abs(ours["mean"][:2] - [intercept, slope]) < 4 * error[:2]).all()
    assert ours.loc["sigma", "q50"] == pytest.approx(np.sqrt(squares / 28), rel=0.06)


def test_extending_and_pickling_give_the_same_draws(tone):
    model = mx.RegressionMixture(["tuned ~ stretch"] * 3, tone, gate="~ stretch")
    short = pickle.loads(pickle.dumps(fit(model, draws=7, warmup=3)))
    longer, whole = mx.extend(short, draws=293, progress=False), fit(model, draws=300, warmup=3)
    for name, values in whole.draws.items():
        np.testing.assert_array_equal(longer.draws[name], values)


def test_a_warm_start_is_taken_only_where_it_lands_well(default_fit):
    model, state = default_fit.model, default_fit.states[0].arrays
    assert model.replace(formulas=["y ~ a + b + c + d", "y ~ d + e"]).resume(model, state)
    assert model.replace(formulas=model.formulas[::-1]).resume(model, state) is None
    assert model.replace(formulas=model.formulas[:1]).resume(model, state) is None
    assert model.replace(data=model.data.head(500)).resume(model, state) is None


@pytest.mark.parametrize("seed", range(3))
def test_no_chain_fits_the_formulas_to_each_others_rows(vignette, seed):
    table = vignette.sample(600, random_state=seed)
    model = mx.RegressionMixture(["y ~ a + b + c + e", "y ~ b + c + d + e"], table, gate="~ f + g")
    slopes = fit(model, draws=100, warmup=20, chains=8, seed=seed).draws["comp2"][..., 3]
    assert (slopes.mean(axis=1) > 0.9).all()


def test_rival_solutions_are_weighed_reported_and_readable_apart(tone):
    fitted = fit(mx.RegressionMixture(["tuned ~ stretch"] * 2, tone))
    assert "2 different ways" in said(fitted)
    assert estimates(fitted)["rhat"].max() < 1.05
    # The two maxima of the likelihood that the literature on these data reports.
    sigmas = [estimates(s.fit).xs("sigma", level=1)["mean"] for s in mx.solutions(fitted)]
    np.testing.assert_allclose(sigmas, [[0.046, 0.133], [0.217, 0.0045]], rtol=0.15)


@pytest.mark.parametrize("prior", [None, mx.FlatPrior()])
def test_two_intercepts_give_a_readable_summary(vignette, prior):
    ours = estimates(fit(mx.RegressionMixture(["y ~ 1"] * 2, vignette, prior=prior), draws=500))
    assert ours.loc[("comp1", "Intercept"), "q97.5"] < ours.loc[("comp2", "Intercept"), "q2.5"]
    assert ours["sd"].max() < 0.5


@pytest.mark.parametrize("gate", ["~ 1", "~ x"])
def test_relabelling_undoes_a_switch_and_keeps_the_mixture(gate):
    model = mx.RegressionMixture(["y ~ x"] * 3, three_lines(), gate=gate)
    draws = fit(model).draws
    switched = {name: values.copy() for name, values in draws.items()}
    order = [2, 0, 1] if gate == "~ 1" else [0, 2, 1]
    for k, source in enumerate(order):
        switched[f"comp{k + 1}"][1] = draws[f"comp{source + 1}"][1]
    switched["sigma"][1] = draws["sigma"][1][:, order]
    if gate == "~ 1":
        switched["gate"][1] = stick_probits(stick_weights(draws["gate"][1])[:, order])
    else:
        switched["gate"][1, :, -1] *= -1
    (expected, _), (found, caveats) = model.relabel(draws), model.relabel(switched)
    assert not caveats
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], atol=1e-7)
    some = model.data.head(20)
    logs = [
        model.conditional(every_draw(d))(some).log_density(some.y.to_numpy())
        for d in (draws, found)
    ]
    np.testing.assert_allclose(*logs, atol=1e-7)


def test_three_lines_are_found_with_their_weights():
    fitted = fit(mx.RegressionMixture(["y ~ x"] * 3, three_lines()))
    slopes = estimates(fitted).xs("x", level=1)
    assert (abs(slopes["mean"] - [1, -2, 0.5]) < 4 * slopes["sd"]).all()
    weights = mx.membership(fitted)[["p_1", "p_2", "p_3"]].mean()
    np.testing.assert_allclose(weights, [0.2, 0.3, 0.5], atol=4 * np.sqrt(0.25 / 450))


def test_different_formulas_are_never_relabelled(default_fit):
    found, caveats = default_fit.model.relabel(default_fit.draws)
    assert not caveats
    assert all(np.array_equal(found[name], default_fit.draws[name]) for name in found)


def test_spare_components_stay_finite_and_are_reported():
    table = pd.DataFrame({"y": special.ndtri((np.arange(200) + 0.5) / 200)})
    fitted = fit(mx.RegressionMixture(["y ~ 1"] * 4, table))
    assert max(np.abs(values).max() for values in fitted.draws.values()) < 100
    assert "all but empty" in said(fitted)
    assert "ambiguous" in said(fitted)


def test_chains_that_disagree_about_a_coefficient_are_reported(default_fit):
    shifted = default_fit.draws["gate"] + np.array([0, 0, 0, 1.0])[:, None, None, None] * [0, 1, 0]
    _, (caveat,) = default_fit.model.relabel({**default_fit.draws, "gate": shifted})
    assert "'f' in gate" in caveat


def test_a_separating_gate_stays_finite_and_is_reported():
    x = np.linspace(-1, 1, 200)
    table = pd.DataFrame({"x": x, "y": 5 * (x > 0) + np.random.default_rng(0).normal(0, 0.3, 200)})
    model = mx.RegressionMixture(["y ~ 1"] * 2, table, gate="~ x")
    fitted = fit(model)
    assert 5 < estimates(fitted).loc[("gate", "x"), "mean"] < 25
    assert "separates" in said(fitted)
    assert "drift" in said(fit(model.replace(prior=mx.FlatPrior())))


def test_a_spike_of_tied_values_stays_finite_and_is_reported():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"y": np.append(np.zeros(100), rng.normal(20, 4, 100).round())})
    fitted = fit(mx.RegressionMixture(["y ~ 1"] * 2, table))
    assert fitted.draws["sigma"].min() > 1e-3
    assert "tied values" in said(fitted)


def test_a_long_table_is_searched_on_a_sample_and_fitted_whole():
    ours = estimates(
        fit(mx.RegressionMixture(["y ~ x"] * 3, three_lines(9_000)), draws=60, warmup=20)
    )
    slopes = ours.xs("x", level=1)
    assert (abs(slopes["mean"] - [1, -2, 0.5]) < 4 * slopes["sd"]).all()
    assert slopes["sd"].max() < 0.02


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"formulas": []}, "one formula per component"),
        ({"formulas": ["y ~ a"] * 7}, "limit of 6"),
        ({"formulas": ["y ~ a", "b ~ a"]}, "same response"),
        ({"formulas": ["~ a"]}, "same response"),
        ({"gate": "y ~ a"}, "nothing before"),
        ({"gate": "~ y"}, "cannot also be a predictor"),
        ({"prior": "flat"}, "WeakPrior"),
        ({"data": [1, 2]}, "DataFrame"),
        ({"formula": "y ~ a"}, "'formula' cannot be set"),
    ],
)
def test_bad_settings_are_refused(default_fit, change, message):
    with pytest.raises(mx.MixcoreError, match=message):
        default_fit.model.replace(**change)


def test_bad_priors_are_refused():
    with pytest.raises(mx.SettingError, match="gate_scale"):
        mx.WeakPrior(gate_scale=0)
    with pytest.raises(mx.SettingError, match="rate"):
        mx.FlatPrior(rate=float("nan"))
