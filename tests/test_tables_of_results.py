"""The tables that a fit gives."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mixcore as mx

QUICK = {"draws": 100, "warmup": 200, "seed": 0}


@pytest.fixture(scope="module")
def fit():
    return mx.sample(mx.Smoother("gag ~ age", mx.datasets.load("gagurine")), **QUICK)


def test_columns(fit):
    assert list(mx.trend(fit)) == ["age", "mean", "lower", "upper"]
    assert list(mx.quantiles(fit, [1])) == ["age", "prob", "value", "mean", "lower", "upper"]
    assert list(mx.density(fit, [1])) == ["age", "gag", "density", "lower", "upper"]
    assert list(mx.score(fit)) == ["age", "gag", "centile", "z", "log_density", "extrapolated"]
    assert {"block", "term", "mean", "sd", "ess", "rhat"} < set(mx.summary(fit))


def test_a_case_on_a_curve_scores_its_centile(fit):
    curves = mx.quantiles(fit, [0.5, 4, 17], probs=[0.025, 0.5, 0.975])
    scores = mx.score(fit, curves.rename(columns={"value": "gag"}))
    np.testing.assert_allclose(scores["centile"], 100 * curves["prob"], atol=1e-4)
    np.testing.assert_allclose(scores["z"], stats.norm.ppf(curves["prob"]), atol=1e-5)


def test_one_row_scores_as_it_does_among_many(fit):
    cases = pd.DataFrame({"age": [-1, 3, np.nan, 25], "gag": [20, 9, 5, 3]}, index=list("abcd"))
    together = mx.score(fit, cases)
    apart = pd.concat(mx.score(fit, cases.loc[[label]]) for label in cases.index)
    pd.testing.assert_frame_equal(together, apart)
    assert together["extrapolated"].tolist() == [True, False, False, True]
    assert together["centile"].isna().tolist() == [False, False, True, False]


def test_component_densities_add_up(fit):
    whole = mx.density(fit, [2], grid=[5, 10, 20])
    parts = mx.density(fit, [2], grid=[5, 10, 20], components=True)
    np.testing.assert_allclose(parts.groupby("gag")["density"].sum(), whole["density"])


def test_replicates_follow_the_predictive_distribution(fit):
    replicates = mx.simulate(fit, [3], n=4000, seed=1)
    assert stats.kstest(mx.score(fit, replicates)["centile"] / 100, "uniform").pvalue > 1e-3
    pd.testing.assert_frame_equal(replicates, mx.simulate(fit, [3], n=4000, seed=1))


def test_checks_pass_the_models_own_replicates_and_flag_shifted_ones(fit):
    replicates = mx.simulate(fit, n=3, seed=1)
    for factor, fine in ((1, True), (1.3, False)):
        rows = replicates.assign(gag=replicates["gag"] * factor)
        shares, worm = mx.coverage(fit, rows), mx.worm(fit, rows)
        assert (shares["share"].between(shares["lower"], shares["upper"]).mean() > 0.7) == fine
        assert (worm["deviation"].between(worm["lower"], worm["upper"]).mean() > 0.5) == fine
    assert shares.query("band != 'all' and prob == 0.5")["rows"].sum() == len(replicates)
    replicates.loc[7, "gag"] = 500
    assert mx.surprising(fit, replicates, n=2).index[0] == 7


def test_columns_named_like_results_corrupt_nothing(fit):
    table = fit.model.data.set_axis(["mean", "density"], axis=1)
    clashing = mx.sample(mx.Smoother("density ~ mean", table), **QUICK)
    assert list(mx.trend(clashing, [2])) == ["mean_", "mean", "lower", "upper"]
    for analysis in (mx.trend, mx.quantiles, mx.density):
        np.testing.assert_array_equal(analysis(clashing, [2]), analysis(fit, [2]))


def test_dates_stay_dates(fit):
    table = fit.model.data
    born = pd.Timestamp("2001-01-01") + pd.to_timedelta((table["age"] * 365).round(), unit="D")
    dated = mx.sample(mx.Smoother("gag ~ age", table.assign(age=born)), **QUICK)
    assert mx.trend(dated)["age"].iloc[[0, -1]].tolist() == [born.min(), born.max()]
    found, plain = mx.trend(dated, ["2006-01-01"]), mx.trend(fit, [5])
    assert plain["lower"].item() < found["mean"].item() < plain["upper"].item()


def test_outlines_hold_most_of_a_single_component():
    rows = np.random.default_rng(0).multivariate_normal([0, 5], [[1, 1.5], [1.5, 4]], 2000)
    model = mx.Smoother("y ~ x", pd.DataFrame(rows, columns=["x", "y"]), components=1)
    outline = mx.ellipses(mx.sample(model, **QUICK))[["x", "y"]] - rows.mean(axis=0)
    distances = (outline @ np.linalg.inv(np.cov(rows.T)) * outline.to_numpy()).sum(axis=1)
    np.testing.assert_allclose(distances, stats.chi2.ppf(0.8, 2), rtol=0.25)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: mx.quantiles(fit, probs=[97.5]), "write 0.975"),
        (lambda fit: mx.trend(fit, level=90), "level"),
        (lambda fit: mx.trend(fit, [np.nan]), "missing a value"),
        (lambda fit: mx.trend(fit, ["young"]), "text where numbers belong"),
        (lambda fit: mx.trend(fit, []), "no rows"),
        (lambda fit: mx.score(fit, pd.DataFrame({"age": [1]})), "no column 'gag'"),
        (lambda fit: mx.trend(fit.model), "Use mixcore.sample"),
        (lambda fit: mx.summary(fit.model), "Use mixcore.sample"),
        (lambda fit: mx.diagnose(fit.model), "Use mixcore.sample"),
        (lambda fit: mx.extend(fit.model, draws=5), "Use mixcore.sample"),
        (lambda fit: mx.sample(fit), "a fit already"),
        (lambda fit: fit.model.replace(smoothness=0.5), "'smoothness' cannot be set"),
        (lambda fit: fit.model.replace(by=["a", "b"]), "one column"),
        (lambda fit: mx.trend(fit, {"age": [1, 2], "other": [1, 2, 3]}), "same number"),
        (lambda fit: mx.grid(fit, held={"age": [0, 1]}), "one value"),
        (lambda fit: mx.thinned(fit, draws=0), "whole number"),
        (lambda fit: mx.coverage(fit, {"age": [1]}), "DataFrame"),
    ],
)
def test_bad_requests(fit, call, message):
    with pytest.raises(mx.MixcoreError, match=message):
        call(fit)


def test_numbers_held_as_text_are_numbers():
    table = mx.datasets.load("gagurine").astype({"age": "str"})
    fit = mx.sample(mx.Smoother("gag ~ age", table), **QUICK)
    assert mx.extrapolated(fit, [5, 500]).tolist() == [False, True]
    assert mx.grid(fit)["age"].is_monotonic_increasing


def test_an_instant_is_the_same_in_any_time_zone():
    times = pd.date_range("2024-01-01", periods=40, freq="h", tz="UTC")
    table = pd.DataFrame({"time": times, "y": np.arange(40) + np.sin(np.arange(40))})
    fit = mx.sample(mx.Smoother("y ~ time", table, components=1), **QUICK)
    here, there = (mx.trend(fit, times[:3].tz_convert(zone)) for zone in ("UTC", "Asia/Tokyo"))
    pd.testing.assert_frame_equal(here, there)
