import csv
import io
from contextlib import suppress

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from mixcore.errors import MixcoreError
from mixcore.tables import AmbiguousTable, read_table, to_csv
from tests.tables.files import saved

WORDS = st.text("abß ,;\"'<é\n", max_size=6).map(lambda middle: f"q{middle}z")
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
ROWS = st.tuples(NUMBERS, st.integers(-(10**12), 10**12), WORDS, st.dates())
TABLES = st.lists(ROWS, min_size=1, max_size=6).map(
    lambda rows: pd.DataFrame(rows, columns=["x", "n", "word", "day"]).astype({"day": "M8[us]"})
).filter(lambda table: table["day"].min().year > 1000)  # fmt: skip


@settings(max_examples=15)
@given(TABLES)
def test_a_download_reads_back_exactly(table):
    assert_frame_equal(read_table(to_csv(table).encode()), table, check_exact=True)


@settings(max_examples=15)
@given(TABLES)
def test_parquet_reads_back_exactly(table):
    assert_frame_equal(read_table(saved(table.to_parquet)), table, check_exact=True)


@given(
    TABLES,
    st.sampled_from(",;\t"),
    st.sampled_from(".,"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["", "A title\n\n"]),
    st.booleans(),
)
def test_any_dialect_reads_back_exactly(table, separator, decimal, encoding, title, index):
    data = (title + table.to_csv(sep=separator, decimal=decimal, index=index)).encode(encoding)
    assert_frame_equal(read_table(data, decimal=decimal), table, check_exact=True)


@given(st.lists(st.integers(0, 10**7), min_size=1, max_size=4), st.integers(0, 3), st.booleans())
def test_grouped_numbers_are_read_rightly_or_questioned(digits, places, german):
    numbers = [each / 10**places for each in digits]
    body = "".join(f"1;{number:,.{places}f}\n" for number in numbers)
    data = ("x;y\n" + (body.translate(str.maketrans(".,", ",.")) if german else body)).encode()
    try:
        table = read_table(data)
    except AmbiguousTable:
        table = read_table(data, decimal="," if german else ".")
    assert table["y"].tolist() == numbers


@given(st.text('ab12,;.\t "\n/<-', max_size=40))
def test_any_text_gives_a_table_or_a_message(text):
    with suppress(MixcoreError):
        table = read_table(text.encode())
        assert table.size
        assert table.columns.is_unique


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers():
    words = ["=1+1", "@a", "-a", "+1+1", " =1", "-1.5", 'a"b', "a\r=1", None]
    table = pd.DataFrame({"=1+1": words, "kind": pd.Categorical(["=2"] * 9), "y": -0.1})
    header, *rows = csv.reader(io.StringIO(to_csv(table), newline=""))
    assert header == ["'=1+1", "kind", "y"]
    inert = ["'=1+1", "'@a", "'-a", "'+1+1", "' =1", "-1.5", 'a"b', "a\n=1", ""]
    assert rows == [[word, "'=2", "-0.1"] for word in inert]
    assert table.iloc[0, 0] == "=1+1"
