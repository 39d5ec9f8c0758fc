"""Membership, comparison and the choice of terms."""

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy import special

import mixcore as mx
from mixcore.sampling.evaluate import curve_draws
from tests.regression.conftest import estimates, fit


def test_membership_needs_no_response_and_keeps_incomplete_rows(default_fit, vignette):
    rows = vignette.iloc[[5, 5, 9]].copy()
    rows.iloc[0, rows.columns.get_loc("y")] = np.nan
    rows.iloc[2, rows.columns.get_loc("a")] = np.nan
    found = mx.membership(default_fit, rows)
    assert list(found.index) == [5, 5, 9]
    assert found[["p_2", "q_2", "component"]].isna().to_numpy().tolist() == [
        [False, True, False],
        [False, False, False],
        [True, True, True],
    ]
    blind = mx.membership(default_fit, rows.drop(columns="y"))
    assert "q_1" not in blind
    np.testing.assert_allclose(blind["fitted_1"], found["fitted_1"])


def test_predictions_ignore_the_response_and_agree_with_the_quantiles(default_fit, vignette):
    rows = vignette.head(3).assign(a=[0.5, 2, np.nan])
    found = mx.predict(default_fit, rows, level=0.8)
    limits = mx.quantiles(default_fit, rows.head(2), probs=[0.1, 0.9])["value"]
    np.testing.assert_allclose(found[["lower", "upper"]].head(2).to_numpy().ravel(), limits)
    np.testing.assert_allclose(
        found["mean"], mx.predict(default_fit, rows.drop(columns="y"))["mean"]
    )
    assert list(found["extrapolated"]) == [False, True, False]


def test_a_far_outlier_goes_to_the_wider_component(default_fit, vignette):
    assert mx.membership(default_fit, vignette.head(1).assign(y=1e6))["q_2"].item() == 1


def test_draws_follow_from_the_design_and_coefficients(default_fit, vignette):
    rows, model, draws = vignette.head(3), default_fit.model, default_fit.draws
    found = mx.membership_draws(default_fit, rows, standardised=True)
    fitted = draws["comp2"] @ model.design_matrix("comp2", rows).to_numpy().T
    gate = draws["gate"][:, :, 0] @ model.design_matrix("gate", rows).to_numpy().T
    np.testing.assert_allclose(found["fitted"][..., 1], fitted)
    np.testing.assert_allclose(found["p"][..., 1], special.ndtr(gate))
    residual = (rows.y.to_numpy() - fitted) / draws["sigma"][..., 1:]
    np.testing.assert_allclose(found["residual"][..., 1], residual)


def test_the_split_density_adds_up_and_matches_the_rows(default_fit):
    table = mx.decomposition(default_fit, bins=12)
    counts = table[["observed", "expected"]].mul(1000 * (table.upper - table.lower), axis=0)
    assert counts["observed"].sum() == pytest.approx(1000)
    assert (abs(counts.observed - counts.expected) < 4 * np.sqrt(counts.expected) + 1).all()


def test_curves_work_along_a_numeric_factor(vignette):
    table = vignette.head(200).assign(n=np.arange(200) % 3)
    fitted = fit(mx.RegressionMixture(["y ~ C(n) + a", "y ~ d"], table), draws=30)
    curves = mx.component_curves(fitted, mx.grid(fitted, along="n"))
    assert list(curves["n"]) == [0, 0, 1, 1, 2, 2]
    np.testing.assert_allclose(curves.groupby("n")["p"].sum(), 1)
    assert np.isfinite(mx.quantiles(fitted, probs=[0.5])["value"]).all()


def test_a_logged_response_is_reported_and_compared_in_its_own_units(vignette):
    table = vignette.head(300).assign(z=lambda t: 1e-5 * np.exp(t.y), w=lambda t: np.log(t.z))
    logged, plain = (fit(mx.RegressionMixture([f"{y} ~ d"], table)) for y in ("log(z)", "w"))
    np.testing.assert_allclose(estimates(logged)["mean"], estimates(plain)["mean"], rtol=1e-6)
    medians = [mx.quantiles(f, [0.5], probs=[0.5])["value"].item() for f in (logged, plain)]
    assert np.log(medians[0]) == pytest.approx(medians[1])
    gap = mx.pointwise(plain)["elpd_loo"] - mx.pointwise(logged)["elpd_loo"]
    np.testing.assert_allclose(gap, table.w, atol=1e-6)


def test_pointwise_values_agree_with_arviz(tone):
    table = pd.concat([tone.iloc[::3], pd.DataFrame({"stretch": [6.0], "tuned": [0.0]})])
    fitted = fit(mx.RegressionMixture(["tuned ~ stretch"], table))
    logs = fitted.model.conditional(curve_draws(fitted.draws))(table).log_density(
        table.tuned.to_numpy()
    )
    loo, shape, _ = array_stats.loo(logs[:, None])
    ours = mx.pointwise(fitted)
    np.testing.assert_allclose(ours["elpd_loo"], loo, atol=1e-8)
    np.testing.assert_allclose(ours["pareto_k"], shape, atol=1e-8)
    np.testing.assert_allclose(ours["p_waic"], logs.var(axis=1, ddof=1))
    assert list(np.flatnonzero(ours["flagged"])) == [len(table) - 1]


def test_both_families_compare_with_paired_errors(tone):
    fits = {
        "line": fit(mx.RegressionMixture(["tuned ~ stretch"], tone)),
        "two": fit(mx.RegressionMixture(["tuned ~ stretch"] * 2, tone)),
        "smooth": fit(mx.Smoother("tuned ~ stretch", tone), draws=100),
    }
    table = mx.compare(fits)
    assert table.index[-1] == "line"
    gaps = mx.pointwise(fits["line"])["elpd_loo"] - mx.pointwise(fits[table.index[0]])["elpd_loo"]
    assert table.loc["line", "elpd_diff"] == pytest.approx(gaps.sum())
    assert table.loc["line", "elpd_diff_se"] == pytest.approx(gaps.std() * np.sqrt(150))


def test_fits_of_other_rows_or_responses_do_not_compare(default_fit, vignette):
    for formula, table in (("y ~ a", vignette.head(999)), ("b ~ a", vignette)):
        other = fit(mx.RegressionMixture([formula], table), draws=10, warmup=0)
        with pytest.raises(mx.DataError, match="different rows or responses"):
            mx.compare({"one": default_fit, "other": other})
    with pytest.raises(mx.SettingError, match="by name"):
        mx.compare([default_fit])
    with pytest.raises(mx.SettingError, match="Draw more"):
        mx.compare({"short": mx.thinned(default_fit, draws=2)})


def test_dropping_weak_terms_gives_the_vignettes_baseline(vignette):
    full = mx.RegressionMixture(["y ~ . - d", "y ~ . - a"], vignette, gate="~ .")
    pruned = mx.drop_weak_terms(fit(full, draws=500))
    assert (*pruned.formulas, pruned.gate) == ("y ~ a + b + c", "y ~ d + e", "~ f + g")


def test_pruning_keeps_one_of_two_twins_the_rows_and_what_an_interaction_needs():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(300, 5)), columns=["u", "v", "w", "twin", "y"])
    table = table.assign(twin=table.w + 0.01 * table.twin, y=table.y + table.u * table.v + table.w)
    table["noise"] = np.where(table.index < 10, np.nan, np.arange(300) % 2)
    fitted = fit(mx.RegressionMixture(["y ~ u * v + w + twin + noise"], table))
    pruned = mx.drop_weak_terms(fitted, level=0.999)
    assert pruned.formulas[0] in ("y ~ u + v + w + u:v", "y ~ u + v + twin + u:v")
    assert len(pruned.rows) == 290


def test_stepwise_suggestions_are_those_of_rs_step(vignette):
    table = vignette.assign(id=[f"case {i}" for i in range(1000)], gappy=vignette.y.shift())
    baseline = fit(mx.RegressionMixture(["y ~ a + b + c", "y ~ d + e"], table, gate="~ f + g"))
    found = mx.suggest_terms(baseline)
    assert found.formulas == ("y ~ a + b + c + f + g", "y ~ c + d + e + f + g")
    assert found.gate == "~ d + e + f + g"
    assert "c" not in mx.suggest_terms(baseline, columns=[]).gate


def test_terms_are_judged_within_one_of_two_rival_solutions():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 3)), columns=["x", "a", "b"])
    table["y"] = 5 + 3 * table["x"] * (rng.random(300) < 0.5) + rng.normal(0, 0.5, 300)
    fit = mx.sample(mx.RegressionMixture(["y ~ x + a", "y ~ x + b"], table), seed=0)
    assert len(mx.solutions(fit)) == 2
    assert any("x" in formula for formula in mx.drop_weak_terms(fit).formulas)
