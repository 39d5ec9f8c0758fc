"""Bad input gets a message that names its cause."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mixcore as mx
from mixcore.models.smoother.formula import parse

TABLE = pd.DataFrame({"age": np.arange(20.0), "igg": np.sin(np.arange(20.0))})
EYE = np.eye(2)


@pytest.mark.parametrize(
    ("formula", "table", "message"),
    [
        ("igg ~ Age", TABLE, "Did you mean 'age'"),
        ("igg ~ age", TABLE.assign(age=3), "'age' is constant"),
        ("igg ~ age", TABLE.head(3), "at least 5"),
        ("igg ~ age", TABLE.replace(4.0, np.inf), "'age' has infinite values: 'inf' in row 4"),
        ("igg ~ age", TABLE.astype(object).replace(4.0, "<0.5"), "'<0.5' in row 4"),
        ("log(igg) ~ age", TABLE, "'igg' must be above zero"),
        ("igg ~ igg", TABLE, "twice"),
        ("igg ~ age +", TABLE, "Cannot read"),
        ("igg ~ print(1)", TABLE, "Cannot read"),
        ("igg ~ age", TABLE.to_numpy(), "DataFrame"),
    ],
)
def test_bad_tables_and_formulas(formula, table, message):
    with pytest.raises(mx.MixcoreError, match=message):
        mx.Smoother(formula, table)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: mx.NormalWishart([0, 0], EYE, -EYE, 3), "scale must be symmetric"),
        (lambda: mx.NormalWishart([0, 0], np.eye(3), EYE, 3), "mean_precision must be a 2 by 2"),
        (lambda: mx.NormalWishart([0, 0], EYE, EYE, 1), "df must be above 1"),
        (lambda: mx.NormalWishart([0, np.nan], EYE, EYE, 3), "mean must hold"),
        (lambda: mx.Dirichlet(0), "concentration"),
        (lambda: mx.AdaptivePrior(2), "smoothness"),
        (lambda: mx.Smoother("igg ~ age", TABLE, components=0), "components"),
        (lambda: mx.Smoother("igg ~ age", TABLE, components=999), "limit of 200"),
        (lambda: mx.Smoother("igg ~ age", TABLE, transform="sqrt"), "transform"),
        (lambda: mx.Smoother("igg ~ age", TABLE.assign(g=[1] + [2] * 19), by="g"), "Group '1'"),
        (lambda: mx.sample(mx.Smoother("igg ~ age", TABLE), draws=10**7), "limit"),
        (lambda: mx.sample(mx.Smoother("igg ~ age", TABLE), chains=0), "chains"),
    ],
)
def test_bad_settings(build, message):
    with pytest.raises(mx.MixcoreError, match=message):
        build()


def test_rows_left_out_are_listed_and_reported():
    model = mx.Smoother("igg ~ age", TABLE.replace({"age": {4.0: np.nan}}))
    assert model.rows.left_out.to_dict() == {4: "missing age"}
    messages = mx.diagnose(mx.sample(model, draws=10, warmup=0, seed=0)).messages
    assert any("1 of 20 rows" in message for message in messages)


@given(st.lists(st.text(min_size=1), min_size=2, max_size=4, unique=True), st.booleans())
def test_any_column_name_survives_a_formula(names, log_last):
    logged = set(names[-1:] if log_last else [])
    formula = parse(mx.smoother_formula(names[0], names[1:], logged=logged))
    assert [formula.response, *formula.predictors] == names
    assert formula.logged == logged
