import numpy as np
import pytest

import mixcore as mx
from mixcore.lab.truth import trend_error

LINE = mx.lab.Scenario(shape="line")


def line_fit(table, seed=1):
    model = mx.Smoother("y ~ x", table, components=1)
    return mx.sample(model, draws=150, warmup=20, chains=2, seed=seed)


def test_the_error_of_a_line_is_that_of_least_squares():
    table = LINE.table()
    fit = line_fit(table)
    x = np.linspace(table.x.min(), table.x.max(), 100)
    gaps = np.polyval(np.polyfit(table.x, table.y, 1), x) - LINE.trend(x)
    error, monte_carlo = trend_error(fit, LINE)
    assert error == pytest.approx(np.sqrt(np.mean(gaps**2)), abs=4 * monte_carlo)
    assert mx.lab.against_truth(fit, LINE).accuracy.error[0] == pytest.approx(error)


def test_the_monte_carlo_error_matches_the_spread_over_seeds():
    errors, stated = np.array([trend_error(line_fit(LINE.table(), s), LINE) for s in range(30)]).T
    # The SD of 30 values is itself known to 13%.
    assert errors.std(ddof=1) == pytest.approx(stated.mean(), rel=4 * 0.13)


def test_a_shifted_fit_errs_by_the_shift_and_covers_nothing():
    table = LINE.table()
    right, shifted = (
        mx.lab.against_truth(line_fit(table.assign(y=table.y + s)), LINE).table for s in (0, 2)
    )
    np.testing.assert_allclose(shifted.error - right.error, 2, atol=0.02)
    assert right.covers.any() and not shifted.covers.any()
    assert list(right.curve.unique()) == ["trend", "10% centile", "50% centile", "90% centile"]
    assert right.error.abs().max() < 0.5


def test_a_truth_about_other_columns_is_refused():
    fit = mx.sample(mx.Smoother("x ~ y", LINE.table(), components=1), draws=10, seed=1)
    with pytest.raises(mx.SettingError, match="y ~ x"):
        mx.lab.against_truth(fit, LINE)


def test_curves_keep_their_layout_whatever_the_columns_are_called():
    table = LINE.table()
    renamed = table.set_axis(["value", "lower"], axis="columns")
    fit = mx.sample(
        mx.Smoother("lower ~ value", renamed, components=1), draws=150, warmup=20, chains=2, seed=1
    )
    assert mx.lab.curves(fit).equals(mx.lab.curves(line_fit(table)))
