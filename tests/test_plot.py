import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import mixcore as mx
from mixcore.plot import scatter, theme

MARKUP = "<b>x</b> %{y} $a$"
OVER_DATA = ["curves", "trend", "quantiles", "heatmap", "ellipses"]
FIGURES = [*OVER_DATA, "density", "simulate", "coverage", "worm", "summary", "traces", "diagnose"]


def quick(model):
    return mx.sample(model, draws=20, warmup=60, chains=2, seed=1)


def named(figure, start):
    return [trace for trace in figure.data if (trace.name or "").startswith(start)]


def waves(rows):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 6, rows)
    return pd.DataFrame({"x": x, "y": np.sin(x) + rng.normal(0, 0.3, rows)})


@pytest.fixture(scope="module")
def fit():
    return quick(mx.Smoother("waiting ~ eruption", mx.datasets.load("faithful")))


@pytest.fixture(scope="module")
def awkward():
    """Dates, groups, markup, and names that result tables use too."""
    table = waves(120)
    table = pd.DataFrame(
        {
            MARKUP: table["y"],
            "value": pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(100 * table["x"], "D"),
            "mean": np.arange(120) % 7,
            "weight": ["<i>F</i>", "M"] * 60,
        }
    )
    return quick(mx.Smoother(mx.smoother_formula(MARKUP, ["value", "mean"]), table, by="weight"))


def draw(name, fit):
    places = {"at": mx.grid(fit, points=3).iloc[[1]]} if name == "density" else {}
    return getattr(mx.plot, name)(fit, **places)


@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_is_valid_and_keeps_text_as_text(name, awkward):
    figure = draw(name, awkward)
    assert len(go.Figure(figure.to_dict()).data) > 0  # rebuilt with plotly's checks
    written = json.dumps(json.loads(figure.to_json()))
    assert not any(markup in written for markup in ("<b>", "<i>", "%{y} $a$"))


def test_curves_hold_the_numbers_of_the_tables(fit):
    figure = mx.plot.curves(fit, probs=[0.1, 0.9], level=0.8)
    (mean,), (band,), (low, high) = (named(figure, n) for n in ("Trend", "80% band", "Centiles"))
    trend = mx.trend(fit, mean.x, level=0.8)
    np.testing.assert_allclose(mean.y, trend["mean"])
    np.testing.assert_allclose(band.y, [*trend["upper"], *trend["lower"][::-1]])
    values = mx.quantiles(fit, mean.x, probs=[0.1, 0.9])["value"]
    np.testing.assert_allclose(np.column_stack([low.y, high.y]).ravel(), values)
    assert (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text) == (
        "eruption",
        "waiting",
    )


def test_groups_get_their_own_curves_on_an_axis_of_dates(awkward):
    lines = [trace for trace in mx.plot.trend(awkward).data if trace.name]
    assert [trace.name.split(":")[0] for trace in lines] == ["&lt;i&gt;F&lt;/i&gt;", "M"]
    assert lines[0].line.color != lines[1].line.color
    assert str(lines[0].x[0]).startswith("2020-01")


def test_held_predictors_move_the_curve(awkward):
    one, other = (named(mx.plot.trend(awkward, held={"mean": v}), "M")[0].y for v in (0, 6))
    assert not np.allclose(one, other)


@pytest.mark.parametrize(("draw", "total"), [(None, "Density"), (3, "Their sum")])
def test_a_slices_components_add_up(fit, draw, total):
    figure = mx.plot.density(fit, [3.0], draw=draw)
    parts, (whole,) = named(figure, "Weighted"), named(figure, total)
    # Components with under half a per cent of the weight are not drawn.
    missing = np.trapezoid(np.abs(whole.y - sum(part.y for part in parts)), whole.x)
    assert missing <= 0.005 * (fit.model.component_count - len(parts)) + 1e-9


def test_a_slices_shaded_tails_hold_their_share(fit):
    figure = mx.plot.density(fit, [4.0], probs=[0.1, 0.75])
    tails = [trace for trace in figure.data if trace.fill and not trace.name]
    areas = [np.trapezoid(tail.y, tail.x) for tail in tails]
    np.testing.assert_allclose(areas, [0.1, 0.25], atol=0.003)


def test_many_points_are_binned_and_none_is_lost():
    table = waves(30_000)
    cells = scatter.cloud(table["x"], table["y"])
    assert cells["type"] == "heatmap"
    assert round(np.nansum(cells["z"].astype(float) ** 2)) == 30_000


def test_a_wild_row_does_not_flatten_the_plot_and_is_mentioned():
    table = waves(200)
    table.loc[7, "y"] = 9999
    layout = mx.plot.trend(quick(mx.Smoother("y ~ x", table))).layout
    assert layout.yaxis.range[1] < 5
    assert "1 far-off row" in layout.annotations[-1].text


def test_frames_are_kept():
    frames = [{"name": str(i), "data": [theme.points([i], [i])]} for i in range(3)]
    figure = theme.figure(frames[0]["data"], frames=frames)
    assert len(json.loads(figure.to_json())["frames"]) == 3


def test_what_cannot_be_plotted_is_named(fit):
    with pytest.raises(mx.SettingError, match="'eruption'"):
        mx.plot.trend(fit, along="height")
    with pytest.raises(mx.SettingError, match="no block 'gate'"):
        mx.plot.traces(fit, block="gate")
    with pytest.raises(mx.SettingError, match="only 20 draws"):
        mx.plot.density(fit, [3.0], draw=20)
