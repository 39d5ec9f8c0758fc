import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mixcore as mx
from mixcore.lab.folds import folds


def smoother(shape, *, textbook=False, rows=200):
    table = mx.lab.Scenario(shape=shape, rows=rows).table()
    prior = mx.NormalWishart.for_data(table[["y", "x"]]) if textbook else None
    return mx.Smoother("y ~ x", table, prior=prior)


FLEXIBLE_THEN_STIFF = pytest.mark.parametrize(
    "textbook, values", [(False, {"smoothness": [0, 1]}), (True, {"scale_factor": [0.2, 5]})]
)


@FLEXIBLE_THEN_STIFF
def test_on_waves_a_flexible_prior_is_preferred(textbook, values):
    truth = mx.lab.Scenario(shape="waves")
    found = mx.lab.sweep(smoother("waves", textbook=textbook), values, truth=truth, draws=120)
    assert found.best == 0 and list(found.table.as_good) == [True, False]
    assert found.table.error[0] < found.table.error[1] / 2
    assert "clearly worse" in found.verdict and "Row" not in found.verdict


@FLEXIBLE_THEN_STIFF
def test_on_a_line_it_is_not(textbook, values):
    found = mx.lab.sweep(smoother("line", textbook=textbook), values, draws=120)
    assert found.table.as_good[1]
    assert "error" not in found.table


def test_differences_are_paired_and_ties_are_announced():
    found = mx.lab.sweep(smoother("line"), {"smoothness": [0.6, 1]}, draws=120)
    first, second = (trial.scores for trial in found.trials)
    other = found.table.iloc[1 - found.best]
    assert other.difference_se == pytest.approx(len(first) * stats.sem(first - second))
    assert other.difference_se < other.score_se / 5
    assert "cannot be told apart" in found.verdict


def test_a_row_that_defeats_importance_sampling_is_scored_by_refitting():
    table = mx.lab.Scenario(shape="line", rows=30).table()
    table.loc[7, "y"] += 12
    model = mx.Smoother("y ~ x", table, components=1)
    found = mx.lab.sweep(model, {"components": [1]}, draws=400)
    without = mx.sample(
        model.replace(data=table.drop(7)), draws=400, warmup=400, thin=4, chains=2, seed=1
    )
    assert found.table.refitted_rows[0] >= 1
    exact = mx.score(without, table.loc[[7]]).log_density[7]
    assert found.trials[0].scores[7] == pytest.approx(exact)


def test_a_wild_row_that_decides_the_scores_is_named():
    table = mx.lab.Scenario(rows=40).table()
    table.loc[7, "y"] = 1e6
    found = mx.lab.sweep(mx.Smoother("y ~ x", table), {"smoothness": [0, 1]}, draws=50)
    assert "Row 7 alone" in found.verdict


def test_folds_share_out_the_flagged_rows_and_part_neighbours():
    model = smoother("line")
    flagged = (model.data.x > 7).to_numpy()
    dealt = folds(model, flagged)
    assert sorted(np.concatenate(dealt)) == list(np.flatnonzero(flagged))
    ranks = model.data.x.rank().to_numpy()
    assert all((np.diff(ranks[fold]) == len(dealt)).all() for fold in dealt)


def test_progress_leads_to_the_same_result_and_to_its_models():
    model = smoother("step", textbook=True, rows=60)
    values = {"scale_factor": [1, 2], "components": [2, 3]}
    steps = list(mx.lab.run_sweep(model, values, draws=50))
    assert [step.done for step in steps] == sorted({step.done for step in steps})
    assert steps[-1].done == 1
    pd.testing.assert_frame_equal(steps[-1].table, mx.lab.sweep(model, values, draws=50).table)
    chosen = steps[-1].model_at(2)
    assert chosen.components == 2
    np.testing.assert_allclose(chosen.prior.scale, 2 * np.array(model.prior.scale))


@pytest.mark.parametrize(
    "values, words",
    [
        ({}, "one or two"),
        ({"smoothness": 0.5}, "one or two"),
        ({"smoothness": []}, "one or two"),
        ({"df": [5]}, "Choose from 'smoothness'"),
        ({"smoothness": [0, 3]}, "from -1 to 1"),
        ({"components": [2, 2.5]}, "whole number"),
        ({"components": range(1, 40), "concentration": range(1, 40)}, "past the limit"),
    ],
)
def test_a_senseless_sweep_is_refused_before_any_fit(values, words):
    with pytest.raises(mx.MixcoreError, match=words):
        next(mx.lab.run_sweep(smoother("line", rows=30), values))


def test_sensitivity_tells_a_harmless_change_from_one_that_matters():
    model = smoother("waves")
    mild = mx.lab.sensitivity(model, [{"concentration": 1.0}], draws=120)
    drastic = mx.lab.sensitivity(model, [{"concentration": 1.0}, {"smoothness": 1}], draws=120)
    assert mild.verdict.startswith("No curve moves")
    assert drastic.verdict.startswith("The prior matters") and "smoothness 1" in drastic.verdict
    table = drastic.table
    assert table.value.between(table.least, table.greatest).all()
    assert (table.greatest - table.least).max() > 2


def test_reasonable_priors_step_both_ways_and_stay_in_range():
    model = mx.lab.vary(smoother("line", rows=30), smoothness=1, concentration=8)
    assert mx.lab.reasonable_priors(model) == [
        {"smoothness": 0.75},
        {"concentration": 2},
        {"concentration": 32},
    ]


def test_fits_are_labelled_by_what_differs():
    model = smoother("line", rows=30)

    def labels(*models, seeds=(1, 1)):
        pairs = zip(models, seeds, strict=True)
        return mx.lab.differences([mx.lab.sample_prior(m, draws=2, seed=s) for m, s in pairs])

    assert labels(model, mx.lab.vary(model, smoothness=0.5)) == ["smoothness 0", "smoothness 0.5"]
    assert labels(model, model, seeds=(1, 2)) == ["seed 1", "seed 2"]
    pair = (mx.lab.vary(m, components=5) for m in (model, smoother("line", textbook=True, rows=30)))
    assert labels(*pair) == ["prior adaptive", "prior textbook"]
