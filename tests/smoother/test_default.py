"""The default prior on the kinds of data that people bring."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import mixcore as mx

QUICK = {"draws": 150, "thin": 3, "warmup": 400, "chains": 2, "seed": 0}


def scatter(respond, *, rows=300, x=None):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 6, rows) if x is None else x
    return pd.DataFrame({"x": x, "y": respond(x, rng.normal(size=len(x)))})


def smooth(table, formula="y ~ x", **settings):
    return mx.sample(mx.Smoother(formula, table, **settings), **QUICK)


def sine(x, noise):
    return np.sin(x) + 0.3 * noise


def medians(fit, at):
    return mx.quantiles(fit, at, probs=[0.5])["value"].to_numpy()


def misses(fit, at, truth):
    """How many posterior SDs the trend is from the truth."""
    trend = mx.trend(fit, at, level=0.6827)
    return np.abs(trend["mean"] - truth) / ((trend["upper"] - trend["lower"]) / 2)


def test_units_change_nothing_but_the_units():
    table, at = scatter(sine), np.linspace(0.5, 5.5, 6)
    moved = pd.DataFrame({"x": table["x"] * 1e-4 + 50, "y": table["y"] * 1e6 - 3e8})
    plain, other = mx.trend(smooth(table), at), mx.trend(smooth(moved), at * 1e-4 + 50)
    gaps = np.abs((other["mean"] + 3e8) / 1e6 - plain["mean"])
    # A band is 3.3 SDs wide, and the Monte Carlo error of the gap is about a tenth of an SD.
    assert (gaps < (plain["upper"] - plain["lower"]) / 8).all()


def test_the_scale_chosen_for_a_positive_response_follows_its_units():
    table = mx.datasets.load("gagurine")
    plain, scaled = (mx.Smoother("gag ~ age", t).scale for t in (table, table * 1000))
    assert scaled.knee == pytest.approx(1000 * plain.knee)


def test_the_order_of_rows_changes_nothing():
    table = scatter(sine).round(1)
    first, second = smooth(table), smooth(table.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(mx.trend(first), mx.trend(second))


def test_five_values_of_x_give_a_line_with_a_narrow_band():
    fit = smooth(scatter(lambda x, noise: x + noise, x=np.repeat(np.arange(1.0, 6), 60)))
    at = np.linspace(1, 5, 17)
    trend = mx.trend(fit, at)
    assert (trend["upper"] - trend["lower"]).max() < 1
    assert misses(fit, at, at).max() < 4


def test_rounded_responses_give_an_honest_range_and_one_peak():
    def rounded(x, noise):
        return np.round(2 * np.sin(x) + 0.8 * noise)

    fit = smooth(scatter(rounded, rows=600))
    inside = mx.score(fit, scatter(rounded, rows=3000))["centile"].between(5, 95).mean()
    assert inside == pytest.approx(0.9, abs=4 * np.sqrt(0.09 / 600))
    heights = mx.density(fit, [3], grid=np.linspace(-2, 2.5, 46))["density"]
    assert (np.diff(np.sign(np.diff(heights))) != 0).sum() == 1


@pytest.mark.parametrize("column", ["x", "y"])
def test_a_wild_value_barely_moves_the_median_and_is_pointed_out(column):
    table, at = scatter(sine), np.linspace(0.5, 5.5, 11)
    clean = smooth(table)
    table.loc[17, column] = 9999
    spoiled = smooth(table)
    band = mx.trend(clean, at)
    assert (np.abs(medians(spoiled, at) - medians(clean, at)) < (band.upper - band.lower) / 2).all()
    assert any("row 17" in message for message in mx.diagnose(spoiled).messages)


def test_five_waves_converge_unaided():
    table = scatter(lambda x, noise: np.sin(x * 5 * np.pi / 3) + 0.3 * noise, rows=2000)
    fit, at = mx.sample(mx.Smoother("y ~ x", table), seed=0), np.linspace(0.1, 5.9, 40)
    assert mx.diagnose(fit).converged
    assert misses(fit, at, np.sin(at * 5 * np.pi / 3)).max() < 4


def test_heaped_ages_converge(shared):
    fit = mx.sample(mx.Smoother("igg ~ age", mx.read_table(shared / "data" / "igg.csv")), seed=0)
    assert mx.diagnose(fit).converged


@pytest.mark.parametrize("digits", [0, 9])
def test_concentrations_get_no_negative_limit(digits):
    fit = smooth(scatter(lambda x, noise: np.exp(2 - x / 2 + noise).round(digits)))
    assert mx.quantiles(fit, [-3, 0, 3, 6, 20], probs=[0.0001])["lower"].min() >= 0
    assert np.isfinite(mx.score(fit)["log_density"]).all()


def test_the_trend_of_rare_counts_is_their_rate():
    table = scatter(lambda x, _: np.random.default_rng(1).poisson(0.15, len(x)), rows=2000)
    error = table["y"].std() / np.sqrt(len(table))
    assert mx.trend(smooth(table))["mean"].mean() == pytest.approx(table["y"].mean(), abs=4 * error)


def test_a_second_branch_is_found_only_where_it_is():
    def branching(x, noise):
        return 0.2 * noise + 2 * ((np.abs(x - 3) < 0.6) & (np.arange(len(x)) % 3 == 0))

    upper = mx.quantiles(smooth(scatter(branching, rows=600)), [0.7, 3, 5.3], probs=[0.9])["value"]
    assert (upper > 1).tolist() == [False, True, False]


@pytest.mark.parametrize(
    "gap", [lambda x: 3 + 0 * x, lambda x: x - 3], ids=["parallel", "crossing"]
)
def test_two_branches_are_both_followed(gap):
    def branching(x, noise):
        return np.sin(x) + gap(x) * (np.arange(len(x)) % 2) + 0.1 * noise

    at = np.array([0.5, 1.5, 4.5, 5.5])
    quartiles = mx.quantiles(smooth(scatter(branching)), at, probs=[0.25, 0.75])["value"]
    branches = np.sort(np.column_stack([np.sin(at), np.sin(at) + gap(at)]))
    # A quartile is the middle of a branch, give or take its share of the weight.
    assert quartiles.to_numpy() == pytest.approx(branches.ravel(), abs=0.2)


def test_the_spread_does_not_collapse_onto_a_few_rows():
    table = mx.datasets.load("mcycle")
    fit = smooth(table.set_axis(["x", "y"], axis=1))
    assert mx.compare({"only": fit})["p_waic"].item() < len(table) / 4


def test_the_range_stays_plausible_along_a_sparse_tail():
    table = mx.datasets.load("engel")
    fit, richest = smooth(table, "food ~ income"), table["income"].max()
    low, high = mx.quantiles(fit, [richest], probs=[0.1, 0.9])["value"]
    assert table["food"].min() < low < high < richest


def test_smoothness_is_monotone_and_obvious():
    table, at = scatter(sine), np.linspace(0, 6, 200)
    bends = []
    for smoothness in (-1, -0.5, 0, 0.5, 1):
        trend = mx.trend(smooth(table, prior=mx.AdaptivePrior(smoothness)), at)["mean"]
        bends.append(np.abs(np.diff(trend, 2)).sum())
    assert bends == sorted(bends, reverse=True)
    assert bends[0] > 5 * bends[2] > 25 * bends[4]


def test_one_component_is_the_least_squares_line():
    table = scatter(sine)
    line = stats.linregress(table["x"], table["y"])
    at = np.array([0.0, 3, 6])
    fit = smooth(table, components=1)
    trend = mx.trend(fit, at)["mean"]
    assert np.diff(trend, 2) == pytest.approx(0, abs=1e-9)
    assert misses(fit, at, line.intercept + line.slope * at).max() < 4 / np.sqrt(300)


@pytest.mark.parametrize("transform", ["auto", "none", "log", 0.4, -1])
def test_every_scale_gives_a_density_and_mean_in_the_datas_units(transform):
    fit = smooth(scatter(lambda x, noise: np.exp(2 + x / 4 + 0.1 * noise)), transform=transform)
    y = np.linspace(0.01, 60, 1500)
    heights = mx.density(fit, [3], grid=y)["density"]
    assert integrate.trapezoid(heights, y) == pytest.approx(1, abs=2e-3)
    assert mx.trend(fit, [3])["mean"].item() == pytest.approx(
        integrate.trapezoid(y * heights, y), rel=0.01
    )


def test_logs_in_the_formula_straighten_a_power_law():
    table = scatter(lambda x, noise: 3 * x**2 * np.exp(0.1 * noise))
    fit = smooth(table, "log(y) ~ log(x)", components=1)
    assert medians(fit, [1, 4]) == pytest.approx([3, 48], rel=4 * 0.1 * 2 / np.sqrt(300))


def test_groups_get_curves_of_their_own():
    table = scatter(sine, rows=400).assign(sex=["F", "M"] * 200)
    table.loc[table["sex"] == "M", "y"] *= -1
    fit = smooth(table, by="sex")
    assert mx.trend(fit, [1.5])["sex"].tolist() == ["F", "M"]
    assert misses(fit, [1.5], np.sin(1.5) * np.array([1, -1])).max() < 4
    with pytest.raises(mx.DataError, match="'X'"):
        mx.trend(fit, pd.DataFrame({"x": [1], "sex": ["X"]}))


def test_two_predictors_add_up():
    table = scatter(sine, rows=500).assign(z=np.random.default_rng(1).uniform(-1, 1, 500))
    table["y"] += table["z"] ** 2
    at = pd.DataFrame({"x": [1.0, 3, 5], "z": [-0.8, 0, 0.5]})
    assert misses(smooth(table, "y ~ x + z"), at, np.sin(at["x"]) + at["z"] ** 2).max() < 4


@pytest.mark.parametrize("twin", [np.square, lambda x: x.round(1)], ids=["square", "rounded"])
def test_a_predictor_of_the_same_ranks_does_no_harm(twin):
    table, fresh = (scatter(sine, rows=n).assign(z=lambda t: twin(t["x"])) for n in (200, 2000))
    z = mx.score(smooth(table, "y ~ x + z"), fresh)["z"]
    assert z.std(skipna=False) == pytest.approx(1, abs=4 / np.sqrt(2 * 200))


@pytest.mark.parametrize("along", ["x", "z"])
def test_outlines_span_a_correlated_predictor(along):
    x, noise, y = np.random.default_rng(0).normal(size=(3, 400))
    fit = smooth(pd.DataFrame({"x": x, "z": 0.9 * x + 0.44 * noise, "y": y}), "y ~ x + z")
    outlines = mx.ellipses(fit, along=along)
    heaviest = outlines[outlines["weight"] == outlines["weight"].max()]
    # An 80% ellipse reaches 1.8 SDs each way; the conditional SD would give under half of that.
    assert np.ptp(heaviest["x"]) == pytest.approx(3.6, rel=0.25)


def test_an_exact_line_is_recovered():
    fit = smooth(scatter(lambda x, _: 2 * x - 1, rows=50))
    assert medians(fit, [1, 4]) == pytest.approx([1, 7], abs=1e-3)
