import ast
import base64
import io
import json

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import mixcore as mx
from mixcore.analysis.reference import typed_values
from mixcore.export import Origin, View, figure_page, report, script
from tests.fits import ODD_NAMES, assert_same_draws, clinic, quick


@pytest.fixture(scope="module")
def fit():
    return quick(mx.Smoother("level ~ age", clinic(), by="sex"))


@pytest.fixture(scope="module")
def regression():
    formulas = ["level ~ age + dose", "level ~ seen"]
    return quick(mx.RegressionMixture(formulas, clinic(), prior=mx.WeakPrior(sigma_scale=2)))


@pytest.fixture(scope="module")
def odd():
    """Every kind of awkward text, as the response, predictors, group column and group labels."""
    y, x, other, by, *labels = ODD_NAMES
    table = clinic().reset_index(drop=True)
    table = pd.DataFrame(
        {y: table["level"], x: table["age"], other: table["seen"], by: np.resize(labels, 80)}
    )
    return quick(mx.Smoother(mx.smoother_formula(y, [x, other]), table, by=by))


def ran(code):
    names = {}
    exec(code, names)
    return names


def soup(page):
    return BeautifulSoup(page, "html.parser")


def assert_reproduced(fit, origin, view):
    made = ran(script(fit, origin=origin, view=view))
    assert_same_draws(made["fit"], fit)
    grid = mx.grid(fit, along=view.along, held=view.held)
    shown = {
        "trend": mx.trend(fit, grid, level=view.level),
        "centiles": mx.quantiles(fit, grid, probs=view.probs, level=view.level),
        "ranges": view.ranges(fit),
        "summary": mx.summary(mx.solutions(fit)[0].fit),
    }
    for name, table in shown.items():
        pd.testing.assert_frame_equal(made[name], table, check_exact=True, check_dtype=False)


def test_ranges_are_the_quantiles_with_their_intervals(fit):
    ranges = mx.reference_ranges(fit, [2, 30], probs=[0.975, 0.025], level=0.8)
    upper = mx.quantiles(fit, [2, 30], probs=[0.975], level=0.8)
    assert list(ranges)[:5] == ["age", "sex", "2.5%", "2.5% lower", "2.5% upper"]
    limits = ranges[["97.5%", "97.5% lower", "97.5% upper"]]
    np.testing.assert_allclose(limits, upper[["value", "lower", "upper"]], rtol=1e-5)
    assert ranges["extrapolated"].tolist() == [False, True, False, True]


@pytest.mark.parametrize("name", ["fit", "regression"])
def test_a_case_on_a_limit_scores_that_centile(name, request):
    fit = request.getfixturevalue(name)
    ranges = mx.reference_ranges(fit)
    scores = mx.score_cases(fit, ranges.assign(level=ranges["97.5%"]))
    np.testing.assert_allclose(scores["centile"], 97.5, atol=1e-3)
    np.testing.assert_allclose(scores["z"], 1.96, atol=1e-3)


def test_places_are_round_and_inside_the_data(fit, regression):
    assert mx.places(fit)["age"].tolist() == [2, 3, 4, 5, 6, 7, 8] * 2
    assert (mx.places(regression, along="seen")["seen"].dt.day == 1).all()
    assert mx.places(regression, along="dose")["dose"].tolist() == [20, 5, 1]
    assert mx.places(fit, along="sex")["sex"].tolist() == ["f/1", "m"]


def test_scored_cases_keep_their_own_columns(fit):
    cases = clinic().assign(z="mine")
    scores = mx.score_cases(fit, cases)
    pd.testing.assert_frame_equal(scores[list(clinic())], clinic())
    assert (scores["z_"] == "mine").all()
    assert scores["z"].isna().sum() == 1


def test_typed_text_is_read_as_its_column(regression):
    assert typed_values(regression, "age", [" 1.5", "-2e1"]) == [1.5, -20]
    assert typed_values(regression, "dose", ["20"]) == [20]
    assert typed_values(regression, "seen", ["2021-03-04"]) == [pd.Timestamp("2021-03-04")]
    for name, text in (("age", "1,5"), ("age", "inf"), ("dose", "7"), ("seen", "03/04/2021")):
        with pytest.raises(mx.SettingError, match=f"'{text}' is not a value of '{name}'"):
            typed_values(regression, name, [text])


def test_cases_are_drawn_where_they_lie(fit):
    cases = pd.DataFrame({"age": [4, 30, 5], "sex": "m", "level": [2.0, 3.0, None]})
    inside, outside = mx.plot.score(fit, cases).to_dict()["data"][-2:]
    assert [(mark["name"], len(mark["text"])) for mark in (inside, outside)] == [
        ("Cases", 1),
        ("Cases, extrapolated", 1),
    ]
    assert inside["text"][0] == f"{mx.score(fit, cases)['centile'][0]:.1f}%"


def test_the_draws_agree_with_the_summary(regression):
    table, posterior = mx.draws_table(regression), mx.for_arviz(regression)["posterior"]
    for block, term, mean in mx.summary(regression)[["block", "term", "mean"]].to_numpy():
        assert table[f"{block}: {term}"].mean() == pytest.approx(mean)
    np.testing.assert_array_equal(
        table.pivot(index="chain", columns="draw", values="comp2: sigma"), posterior["comp2: sigma"]
    )
    assert table["sweep"].max() == regression.sweeps
    raw = mx.draws_table(regression, raw=True)
    np.testing.assert_array_equal(raw["sigma[1]"], regression.draws["sigma"][..., 1].ravel())


def test_the_script_reads_the_file_as_it_was_read(tmp_path):
    table = clinic()[["age", "level"]].round(3)
    path = tmp_path / 'it\'s "odd".csv'
    path.write_text(f"age;level\nyears;g\n{table.to_csv(sep=';', header=False, index=False)}5;<1\n")
    reading = {"header_line": (1, 2), "censored": "half"}
    data = mx.read_table(path, **reading)
    y, x = data.columns[::-1]
    prior, weights = mx.NormalWishart.for_data(data[[y, x]]), mx.DirichletProcess(0.5)
    model = mx.Smoother(mx.smoother_formula(y, [x]), data, prior=prior, weights=weights)
    view = View(probs=np.array([0.1, 0.9]), level=0.5, at=[np.float64(2), 3])
    assert_reproduced(quick(model), Origin(file=str(path), reading=reading), view)


def test_the_script_reproduces_an_open_ended_run():
    model = mx.RegressionMixture(["tuned ~ stretch"] * 2, mx.datasets.load("tonedata"))
    fit = mx.sample(model, chains=2, seed=3, progress=False)
    assert_reproduced(fit, Origin(example="tonedata"), View())


def test_the_script_reproduces_a_saved_regression(regression, tmp_path):
    mx.save(regression, tmp_path / "a.mixcore")
    view = View(along="seen", held={"dose": np.int64(1)}, at=[pd.Timestamp("2021-06-01")])
    assert_reproduced(regression, Origin(saved=str(tmp_path / "a.mixcore")), view)


def test_odd_text_is_only_ever_a_literal_in_the_script(odd, tmp_path):
    mx.save(odd, tmp_path / "a.mixcore")
    held = {ODD_NAMES[2]: odd.model.data.iloc[20, 2], ODD_NAMES[3]: ODD_NAMES[5]}
    origin, view = Origin(saved=str(tmp_path / "a.mixcore")), View(held=held)
    nodes = ast.walk(ast.parse(script(odd, origin=origin, view=view)))
    assert ODD_NAMES[5] in {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert_reproduced(odd, origin, view)


def test_the_report_says_what_was_done(fit):
    page = soup(report(fit, view=View(at=[2, 30])))
    assert not page.select("[src], link, [href]:not([href^='data:'])")
    tables = {
        link["download"]: pd.read_csv(io.BytesIO(base64.b64decode(link["href"].split(",")[1])))
        for link in page.select("a")
    }
    pd.testing.assert_frame_equal(tables["reference-ranges.csv"], mx.reference_ranges(fit, [2, 30]))
    assert tables["rows-left-out.csv"].to_numpy().tolist() == [["p1", "missing level"]]
    assert len(page.select("figure")) == 4
    words = page.get_text()
    for expected in (*fit.model.describe(), *mx.diagnose(fit).messages, "Seed 5", "numba", "79 of"):
        assert expected in words


def test_the_report_shows_nothing_of_other_columns():
    table = clinic()
    table.attrs["notes"] = ["Column 'name' has 'Secret 1'.", "Read column 'age' with a comma."]
    page = report(quick(mx.RegressionMixture("level ~ age", table)))
    assert "Secret" not in page
    assert "with a comma" in page


def test_a_model_without_predictors_is_reported_too():
    page = soup(report(quick(mx.RegressionMixture("level ~ 1", clinic()))))
    assert page.h1.text == "level"


def test_odd_text_stays_text_in_pages(odd):
    page = soup(report(odd))
    assert not page.select("b, img")
    assert all(name in page.get_text() for name in ODD_NAMES)
    alone = soup(figure_page(mx.plot.trend(odd), title=ODD_NAMES[1]))
    assert alone.title.text == ODD_NAMES[1]
    for figure in (*page.select("figure"), alone.figure):
        assert "<b>" not in json.dumps(json.loads(figure.script.text))
