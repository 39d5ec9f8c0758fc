import io
import pickle

import pandas as pd
import pytest

from mixcore import limits
from mixcore.errors import DataError, LimitError, SettingError
from mixcore.tables import AmbiguousTable, read_table
from tests.tables.files import saved, workbook

JANUARY, FEBRUARY = pd.Timestamp(2024, 1, 2), pd.Timestamp(2024, 2, 1)

# The file, the option asked for, words of the message, and the last row under each choice.
QUESTIONS = [
    (b'x,y\n1,"1,234"\n', "decimal", "Line 2 has '1,234'", [[1, 1234], [1, 1.234]]),
    (b"x;y\n1;5\n1;1,234\n", "decimal", "Line 3 has '1,234'", [[1, 1234], [1, 1.234]]),
    (b"x;y\n1;1.234\n", "decimal", "'1.234'", [[1, 1.234], [1, 1234]]),
    (b"x\ty\n1\t950\n1\t1.234\n", "decimal", "'1.234'", [[1, 1.234], [1, 1234]]),
    (b"x\ty\n1\t0.5\n1\t1,234\n", "decimal", "Line 3", [[1, 1234], [1, 1.234]]),
    (b"y\n0.5\n0,5\n1,234\n", "decimal", "Line 4", [["1234"], [1.234]]),
    (workbook(a=[["y"], [0.5], ["1,234"]]), "decimal", "Line 3", [[1234], [1.234]]),
    (b"d\n01/02/2024\n", "day_first", "Line 2 has '01/02/2024'", [[FEBRUARY], [JANUARY]]),
    (b"x,x,x_2\n1,2,3\n", "repeated", "2 columns 'x'", [[1, 2, 3], [1, 3]]),
    (b"x,y\n1,2\n3,4\n5,6,7\n", "ragged", "Line 4 ('5, 6, 7')", [[5, 6, 7], [3, 4]]),
    (b'x,y\n1,"a\nb"\n3\n5,c\n', "ragged", "Line 4 ('3')", [[5, "c"], [5, "c"]]),
    (b"x,y\n1\n2\n3,4\n", "ragged", "Line 2", [[3, 4], [3, 4]]),
    (b"x y\nAnn 1 2\nBo 3 4\n", "ragged", "Line 2", [["Bo", 3, 4], ["Bo", 3, 4]]),
    (b"1,2\n3,4\n", "header_line", "Line 1 ('1, 2')", [[3, 4], [3, 4]]),
    (b"x,y\ncm,kg\n1,2\n", "header_line", "line 2 ('cm, kg')", [[1, 2], ["1", "2"], [1, 2]]),
    (workbook(a=[["x"], [1]], b=[], c=[["x"], [2]]), "sheet", "2 sheets", [[1], [2]]),
]


@pytest.mark.parametrize(
    ("data", "option", "words", "last_rows"), QUESTIONS, ids=range(len(QUESTIONS))
)
def test_ambiguity_is_named_and_every_choice_settles_it(data, option, words, last_rows):
    with pytest.raises(AmbiguousTable) as caught:
        read_table(data)
    question = pickle.loads(pickle.dumps(caught.value))
    assert question.option == option
    assert words in question.problem
    assert f"{option}=" in str(question)
    tables = [read_table(data, **{option: value}) for value in question.choices.values()]
    assert [table.iloc[-1].tolist() for table in tables] == last_rows


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        (b"x,y\ncm,kg\n1,2\n", {"header_line": (1, 2)}, {"x cm": [1], "y kg": [2]}),
        (b"1,2\n", {"header_line": 0}, {"column_1": [1], "column_2": [2]}),
        (b"x:y\n1:2\n", {"separator": ":"}, {"x": [1], "y": [2]}),
        (b"x,x,x_2\n1,2,3\n", {"repeated": "number"}, {"x": [1], "x_3": [2], "x_2": [3]}),
        (b"x,y\n1,2\n3\n5,6\n", {"ragged": "skip"}, {"x": [1, 5], "y": [2, 6]}),
        (b"x y\nA 1 2\n", {"ragged": "row_names"}, {"column_1": ["A"], "x": [1], "y": [2]}),
    ],
)
def test_overrides(data, options, expected):
    assert read_table(data, **options).to_dict("list") == expected


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (workbook(a=[]), "empty"),
        (b"x,y\n", "no rows"),
        (b'x,y\n1,a\n2,"b\n3,c\n', "Line 3 opens a quotation"),
        (b"d\n31/01/2024\n01/31/2024\n", "one order"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "not a table"),
        (workbook(a=[["x"], [1]])[:300], "readable Excel"),
        (b"PAR1\x15 cut short", "readable Parquet"),
        (b"<stata_dta> cut short", "readable Stata"),
        ("no such file.csv", "Cannot open"),
        (io.StringIO("x\n1\n"), "mode 'rb'"),
    ],
    ids=range(12),
)
def test_unusable_files(source, words):
    with pytest.raises(DataError, match=words):
        read_table(source)


@pytest.mark.parametrize(
    "options",
    [{"decimal": ";"}, {"separator": "ab"}, {"header_line": 9}, {"censored": "0"}, {"sheet": "b"}],
)
def test_senseless_options(options):
    with pytest.raises(SettingError, match=next(iter(options))):
        read_table(workbook(a=[["x"], [1]]), **options)


SMALL = pd.DataFrame({"x": range(4), "y": range(4), "z": range(4)})
FILES = {
    "csv": saved(SMALL.to_csv, index=False),
    "xlsx": saved(SMALL.to_excel, index=False),
    "dta": saved(SMALL.to_stata, write_index=False, version=118),
    "parquet": saved(SMALL.to_parquet),
}


@pytest.mark.parametrize("form", FILES)
@pytest.mark.parametrize(
    ("limit", "enough", "too_little", "words"),
    [
        ("ROWS", 4, 3, "4 rows"),
        ("COLUMNS", 3, 2, "3 columns"),
        ("FILE_MEGABYTES", 1, 1e-5, "megabytes of file"),
        ("UNPACKED_MEGABYTES", 1, 1e-5, "unpacked"),
    ],
)
def test_limits(monkeypatch, form, limit, enough, too_little, words):
    monkeypatch.setattr(limits, limit, enough)
    assert read_table(FILES[form]).shape == (4, 3)
    monkeypatch.setattr(limits, limit, too_little)
    with pytest.raises(LimitError, match=words):
        read_table(FILES[form])


def test_a_small_workbook_that_unpacks_large_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_MEGABYTES", 0.1)
    with pytest.raises(LimitError, match="unpacked"):
        read_table(workbook(a=[[letter * 30_000] for letter in "abcd"]))
