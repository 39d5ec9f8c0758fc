import numpy as np
import pandas as pd
import pytest

from mixcore.errors import DataError, SettingError
from mixcore.tables import non_numeric_cells, read_table, resolve_cells

FILE = b"age;igg\n1;<0,5\n2;1,5\n3;> 9\n4;lost\n5;NA\n6;2\n"


def test_the_column_stays_text_and_its_cells_are_named():
    table = read_table(FILE)
    assert table["igg"].dropna().tolist() == ["<0.5", "1.5", ">9", "lost", "2"]
    assert non_numeric_cells(table["igg"]).to_dict() == {0: "<0.5", 2: ">9", 3: "lost"}
    assert "'<0.5'" in table.attrs["notes"][-1]


@pytest.mark.parametrize(
    ("cells", "offending"),
    [
        ([1.5, 2.0], []),
        (["a", "b", "3"], []),
        (["<18", "18-65", ">65"], []),
        (pd.Categorical(["1", "2", "3+"]), []),
        (["<1", "<1", "<1", "2"], ["<1"] * 3),
        ([1.5, 2, "<1", None], ["<1"]),
    ],
)
def test_only_mostly_numeric_text_has_offending_cells(cells, offending):
    assert non_numeric_cells(pd.Series(cells)).tolist() == offending


@pytest.mark.parametrize(
    ("how", "low", "high", "words"),
    [
        ("limit", 0.5, 9, "1 made missing"),
        ("half", 0.25, 9, "half"),
        ("drop", None, None, "biases"),
    ],
)
def test_each_choice(how, low, high, words):
    table = read_table(FILE)
    for resolved in (resolve_cells(table, "igg", how), read_table(FILE, censored=how)):
        expected = np.array([low, 1.5, high, None, None, 2], float)
        np.testing.assert_array_equal(resolved["igg"], expected)
        assert words in resolved.attrs["notes"][-1]
    assert table["igg"][0] == "<0.5"
    assert table.attrs == read_table(FILE).attrs


@pytest.mark.parametrize(
    ("column", "how", "error"),
    [("y", "zero", SettingError), ("z", "half", DataError), ("y", "half", DataError)],
)
def test_refusals(column, how, error):
    with pytest.raises(error):
        resolve_cells(pd.DataFrame({"y": ["<-1", "2"]}), column, how)
