import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mixcore as mx

PROBS = np.array([0.03, 0.25, 0.5, 0.9, 0.97])


@pytest.mark.parametrize("noise", mx.lab.NOISES)
@pytest.mark.parametrize("shape", mx.lab.SHAPES)
def test_stated_truth_agrees_with_a_large_sample(shape, noise):
    scenario = mx.lab.Scenario(shape=shape, noise=noise, rows=20_000)
    table = scenario.table()
    # 20 scenarios, 5 bands and 6 statistics share a false alarm rate of one in a thousand.
    bar = stats.norm.isf(0.001 / (2 * 20 * 5 * 6))
    knots = np.linspace(0, 10, 2_000)
    curves = scenario.quantiles(knots, PROBS).T
    for _, rows in table.groupby(table.x // 2):
        residuals = rows.y - scenario.trend(rows.x)
        assert abs(residuals.mean()) < bar * residuals.sem()
        below = np.array([(rows.y < np.interp(rows.x, knots, curve)).mean() for curve in curves])
        assert (abs(below - PROBS) < bar * np.sqrt(PROBS * (1 - PROBS) / len(rows))).all()


def test_a_seed_fixes_the_table_and_more_rows_extend_it():
    short, long = (mx.lab.Scenario(rows=rows, seed=4).table() for rows in (50, 80))
    pd.testing.assert_frame_equal(short, long.head(50))
    assert not short.equals(mx.lab.Scenario(rows=50, seed=5).table())


@pytest.mark.parametrize(
    "options", [{"shape": "spiral"}, {"noise": []}, {"rows": 0}, {"rows": 10**9}, {"seed": -1}]
)
def test_a_senseless_scenario_is_refused(options):
    with pytest.raises(mx.MixcoreError, match=next(iter(options))):
        mx.lab.Scenario(**options)
