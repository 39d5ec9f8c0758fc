import json

import numpy as np
import pandas as pd
import pytest

import mixcore as mx

TRUTH = mx.lab.Scenario(rows=80)
TABLE = TRUTH.table()


def quick(model):
    return mx.sample(model, draws=30, warmup=30, chains=2, seed=1)


def named(figure, name):
    (trace,) = (trace for trace in figure.data if trace.name == name)
    return trace


def test_the_truth_and_the_fit_are_drawn_as_computed():
    fit = quick(mx.Smoother("y ~ x", TABLE))
    errors = mx.lab.against_truth(fit, TRUTH)
    figure = mx.plot.lab.truth(errors)
    true, fitted = named(figure, "Truth"), named(figure, "Trend, 90% band")
    np.testing.assert_allclose(true.y, TRUTH.trend(true.x))
    np.testing.assert_allclose(fitted.y, mx.trend(fit, fitted.x)["mean"])
    marks = [trace for trace in mx.plot.lab.errors(errors).data if trace.mode == "markers"]
    assert sum(len(trace.x) for trace in marks) == (~errors.table.covers).sum()


def test_a_sweep_is_drawn_with_two_standard_errors_and_a_panel_for_each_setting():
    values = {"smoothness": [1, 0], "components": [2, 3]}
    found = mx.lab.sweep(mx.Smoother("y ~ x", TABLE), values, truth=TRUTH, draws=50)
    lines = found.table.query("components == 3").sort_values("smoothness")
    for plot, column in ((mx.plot.lab.scores, "difference"), (mx.plot.lab.true_errors, "error")):
        trace = named(plot(found), "components 3")
        np.testing.assert_allclose(trace.y, lines[column])
        np.testing.assert_allclose(trace.error_y.array, 2 * lines[f"{column}_se"])
    titles = [note.text for note in mx.plot.lab.sweep(found).layout.annotations]
    assert titles == [mx.lab.label(setting) for setting in found.settings]


def test_every_figure_takes_groups_dates_further_predictors_and_awkward_names():
    table = pd.DataFrame(
        {
            "<b>x": pd.Timestamp("2020-01-01") + pd.to_timedelta(100 * TABLE.x, unit="D"),
            "value": TABLE.y,
            "curve": np.cos(np.arange(len(TABLE))),
            "group": np.resize(["a", "b"], len(TABLE)),
        }
    )
    table.loc[3, "value"] = np.nan
    model = mx.Smoother(mx.smoother_formula("value", ["<b>x", "curve"]), table, by="group")
    prior, fits = mx.lab.sample_prior(model, draws=12), [quick(model)]
    found = mx.lab.sweep(model, {"components": [2]}, draws=50)
    moved = mx.lab.sensitivity(model, [{"components": 2}], draws=50)
    plot = mx.plot.lab
    figures = [plot.prior_trends(prior), plot.prior_ellipses(prior), plot.overlay(fits)]
    figures += [plot.trial(found, 0), plot.sweep(found), plot.sensitivity(moved)]
    for figure in figures:
        titles = {axis.title.text for axis in figure.select_xaxes()}
        assert "&lt;b&gt;x" in titles and "<b>x" not in titles
    assert sum(trace.name == "prior adaptive" for trace in figures[2].data) == 2
    assert "<b>x = 202" in moved.verdict


def test_fits_of_different_columns_are_not_overlaid():
    fits = [quick(mx.Smoother(formula, TABLE, components=1)) for formula in ("y ~ x", "x ~ y")]
    with pytest.raises(mx.SettingError, match="same response and predictors"):
        mx.plot.lab.overlay(fits)


def test_the_animation_carries_every_sweep_and_splits_the_first_ones():
    prior = mx.NormalWishart.for_data(TABLE[["y", "x"]])
    model = mx.Smoother("y ~ x", TABLE, components=3, prior=prior)
    recording = mx.lab.record(model, sweeps=5, warmup=2)
    figure = mx.plot.lab.gibbs(recording)
    frames = {frame.name: frame.data for frame in figure.frames}
    assert list(frames) == ["0", "0½", "1", "1½", "2", "2½", "3", "4", "5"]
    np.testing.assert_array_equal(frames["0½"][0].marker.color, recording.labels[1])
    np.testing.assert_array_equal(frames["0½"][1].x, frames["0"][1].x)
    weights = [trace.y[1] for trace in frames["5"] if trace.xaxis == "x2"]
    np.testing.assert_allclose(weights, recording.fit.draws["weights"][0, 5])
    assert len(json.loads(figure.to_json(validate=False))["frames"]) == len(frames)
