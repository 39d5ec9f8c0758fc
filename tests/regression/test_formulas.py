import formulaic
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mixcore as mx
from mixcore.formulas import parse, quote

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "y": RNG.normal(size=60),
        "x": RNG.uniform(1, 5, 60),
        "n": RNG.integers(1, 5, 60),
        "g": RNG.choice(["low", "mid", "top"], 60),
        "h": RNG.random(60) < 0.5,
        "log": RNG.uniform(1, 2, 60),
        "âge (années)": RNG.uniform(1, 2, 60),
        "Sepal.Length": RNG.uniform(1, 2, 60),
        "day": pd.date_range("2024-01-01", periods=60),
    }
)


def model(right, table=TABLE):
    return mx.RegressionMixture([f"y ~ {right}"], table)


def design(right, table=TABLE):
    return model(right, table).design_matrix("comp1")


@pytest.mark.parametrize(
    "right",
    ["x * g", "0 + g", "g:C(h)", "g / x", "(x + n + g)^2 - x:n", "C(n) + x - 1", "bs(x, df=5):g"],
)
def test_designs_span_what_formulaic_builds(right):
    ours, theirs = design(right), formulaic.model_matrix(right, TABLE)
    assert ours.shape == theirs.shape
    assert np.linalg.matrix_rank(np.hstack([ours, theirs]).astype(float)) == ours.shape[1]


def test_poly_is_rs():
    theirs = formulaic.model_matrix("poly(x, 3)", TABLE)
    np.testing.assert_allclose(design("poly(x, 3)"), theirs, atol=1e-12)


def test_a_caret_inside_i_is_a_power_even_on_integers():
    np.testing.assert_array_equal(design("I(n^2)")["I(n^2)"], TABLE.n**2)


def test_awkward_names_work_inside_functions():
    ours = design("log(log) + sqrt(`âge (années)`) + I(1 / Sepal.Length) + day + g + h")
    assert list(ours) == [
        *("Intercept", "log(log)", "sqrt(`âge (années)`)", "I(1 / Sepal.Length)", "day"),
        *("g[mid]", "g[top]", "h[True]"),
    ]
    np.testing.assert_allclose(ours["log(log)"], np.log(TABLE["log"]))


@given(st.text(min_size=1, max_size=8))
def test_any_name_survives_quoting_and_printing(name):
    formula = parse(f"y ~ {quote(name)} + log({quote(name)})")
    assert [column.name for column in formula.columns] == [name, name]
    assert parse(str(formula)) == formula


@given(
    st.lists(st.sampled_from([*"xng+-*/:^(),=.012 ", "log(", "poly(", "C(", "df", "`"]), max_size=9)
)
def test_any_typing_gives_a_model_or_a_message(pieces):
    try:
        assert np.isfinite(design("".join(pieces))).all(axis=None)
    except mx.MixcoreError as error:
        assert str(error).endswith((".", "?"))


def test_columns_named_like_parameters_keep_apart():
    table = TABLE.rename(columns={"x": "sigma", "n": "Intercept"})
    assert list(design("sigma + Intercept", table)) == ["Intercept", "`sigma`", "`Intercept`"]


def test_a_dot_means_every_other_column():
    assert list(design(". - n", TABLE[["x", "y", "n", "log"]])) == ["Intercept", "x", "log"]


def test_what_was_learned_is_reused_on_new_rows():
    fitted = model("poly(x, 2) * g + ns(log, df=3) + bs(Sepal.Length, 4) + scale(n)")
    some = TABLE[TABLE.g == "top"].head(2).drop(columns="y")
    expected = fitted.design_matrix("comp1").loc[some.index]
    pd.testing.assert_frame_equal(fitted.design_matrix("comp1", some), expected)


@pytest.mark.parametrize("spline", ["ns(x, df=4)", "bs(x, df=4)"])
def test_splines_run_straight_beyond_the_data(spline):
    beyond = model(spline).design_matrix("comp1", pd.DataFrame({"x": [6.0, 7.0, 8.0]}))
    np.testing.assert_allclose(np.diff(beyond, 2, axis=0), 0, atol=1e-10)


def test_a_row_missing_from_any_formula_is_left_out_of_all():
    table = TABLE.assign(x=TABLE.x.mask(TABLE.index == 3), g=TABLE.g.mask(TABLE.index == 7))
    fitted = mx.RegressionMixture(["y ~ x", "y ~ 1"], table, gate="~ g")
    assert fitted.rows.left_out.to_dict() == {3: "missing x", 7: "missing g"}
    assert len(fitted.design_matrix("comp2")) == 58


def test_nothing_typed_is_run(tmp_path):
    target = tmp_path / "made"
    for right in (f"open('{target}', 'w')", f"I(open('{target}', 'w'))", "{x + 1}", "x.mean()"):
        with pytest.raises(mx.FormulaError):
            model(right)
    assert not target.exists()


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("sepal.length", "Did you mean 'Sepal.Length'"),
        ("x + I(2 * x + 1)", r"'I\(2 \* x \+ 1\)' is aliased.*'x'"),
        ("n + C(n)", r"'n\[4\]' is aliased"),
        ("log(n - 1)", r"log\(n - 1\) is not a finite number"),
        ("sqrt(-x)", "not a finite number in 60"),
        ("I(9^9^9^9 * x)", "not a finite number"),
        ("x^2", r"write I\(x\^2\)"),
        ("poly(n, 4)", "more than 4 distinct values"),
        ("poly(x, 1000)", "from 1 to 10"),
        ("log(poly(x, 2))", "cannot stand inside"),
        ("log(g)", "text where numbers belong"),
        ("x + (n", "cannot be read"),
        ("x | g", "cannot contain"),
        ("0", "no terms"),
        ("*".join(f"v{j}" for j in range(40)), "past the limit"),
        ("C(x)", "60 coefficients"),
    ],
)
def test_faults_are_named(right, message):
    with pytest.raises(mx.MixcoreError, match=message):
        model(right)


def test_an_unseen_level_is_named():
    with pytest.raises(mx.DataError, match="'g' holds 'new'"):
        model("g").design_matrix("comp1", pd.DataFrame({"g": ["low", "new"]}))


def test_numbers_with_a_stray_word_are_not_made_a_factor():
    table = TABLE.assign(n=TABLE.n.astype(str).mask(TABLE.index == 4, "<1"))
    with pytest.raises(mx.DataError, match="'<1' in row 4"):
        model("n", table)
    assert design("C(n)", table).shape[1] == 5
