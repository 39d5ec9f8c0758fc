import numpy as np
import pytest

import mixcore as mx

TABLE = mx.datasets.load("faithful")
PRIOR = mx.NormalWishart.for_data(TABLE[["waiting", "eruption"]])
MODEL = mx.Smoother("waiting ~ eruption", TABLE, components=3, prior=PRIOR)


def test_a_recording_is_the_real_chain():
    recording = mx.lab.record(MODEL, sweeps=30, warmup=10, seed=5)
    real = mx.sample(MODEL, draws=30, warmup=0, chains=1, seed=5)
    for name, values in real.draws.items():
        np.testing.assert_array_equal(recording.fit.draws[name][:, 1:], values)
    np.testing.assert_array_equal(recording.labels[-1], real.states[0].arrays["labels"] + 1)


def test_the_average_is_the_trend_of_the_sweeps_after_warm_up():
    trends = mx.lab.record(MODEL, sweeps=30, warmup=10, seed=5).trends
    final = trends[trends.sweep == 30]
    real = mx.sample(MODEL, draws=20, warmup=10, chains=1, seed=5)
    np.testing.assert_allclose(final.average, mx.trend(real, final.x)["mean"])
    assert trends.average[trends.sweep <= 10].isna().all()


def test_labels_belong_to_the_points_shown():
    table = mx.lab.Scenario(shape="step", rows=3_000).table()
    prior = mx.NormalWishart.for_data(table[["y", "x"]])
    recording = mx.lab.record(mx.Smoother("y ~ x", table, components=2, prior=prior), sweeps=150)
    centres = recording.points.groupby(recording.labels[-1])[["y", "x"]].mean()
    assert len(recording.points) == 1_000
    np.testing.assert_allclose(centres, recording.fit.draws["means"][0, -1], atol=0.3)


@pytest.mark.parametrize("change", [{"prior": None}, {"weights": mx.DirichletProcess()}])
def test_samplers_that_reorder_rows_or_components_are_refused(change):
    with pytest.raises(mx.SettingError, match="textbook sampler with finite weights"):
        mx.lab.record(MODEL.replace(**change))
