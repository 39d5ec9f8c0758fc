import io

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mixcore.tables import read_table

CLEAN = pd.DataFrame({"age": [0.5, 2.0, 3.25], "größe": [1234.5, -7.0, 1234567.0]})
BODY = "0.5,1234.5\n2,-7\n3.25,1234567\n"
PLAIN = "age,größe\n" + BODY

FORMS = {
    "plain": (PLAIN, None),
    "tabs": (PLAIN.replace(",", "\t"), None),
    "bars": (PLAIN.replace(",", "|"), None),
    "aligned": (" age   größe\n 0.5  1234.5\n   2 \t -7\n3.25 1234567\n", None),
    "spaces and decimal commas": ("age größe\n0,5 1234,5\n2 -7\n3,25 1234567\n", "decimal comma"),
    "decimal commas": ("age;größe\n0,5;1234,5\n2;-7\n3,25;1234567\n", "decimal comma"),
    "quoted decimal commas": ('age,größe\n"0,5","1234,5"\n2,-7\n"3,25",1234567\n', "decimal comma"),
    "thousands points": ("age;größe\n0,5;1.234,5\n2;-7\n3,25;1.234.567\n", "1.234,5 is 1234.5"),
    "thousands commas": ('age,größe\n0.5,"1,234.5"\n2,-7\n3.25,"1,234,567"\n', "thousands"),
    "thousands spaces": ("age;größe\n0,5;1\u00a0234,5\n2;−7\n3,25;1 234 567\n", "decimal comma"),
    "apostrophes": ("age;größe\n0.5;1'234.5\n2;-7\n3.25;1'234'567\n", None),
    "CRLF": (PLAIN.replace("\n", "\r\n"), None),
    "CR": (PLAIN.replace("\n", "\r"), None),
    "spaces around cells": (PLAIN.replace(",", " , "), None),
    "all quoted": ('"age","größe"\n"0.5","1234.5"\n"2","-7"\n"3.25","1234567"', None),
    "title": ("Growth study\n\n" + PLAIN, "Growth study"),
    "padded title": ("Growth study,\n,\n" + PLAIN, "Growth study"),
    "title with a comma": ("Growth study, 2024\n" + PLAIN, "Growth study"),
    "comments": ("# made by hand\n# in cm\n" + PLAIN, "line 1"),
    "separator line": ("sep=;\n" + PLAIN.replace(",", ";"), "sep="),
    "blank rows": (PLAIN.replace("\n2", "\n\n,\n  \n2") + ",\n\n", "3 blank rows"),
    "blank columns": (",age,,größe,\n,0.5,,1234.5,\n,2,,-7,\n,3.25,,1234567,\n", "3 blank columns"),
    "note": (PLAIN + "Measured twice\n", "Measured twice"),
    "padded note": (PLAIN + ",\nMeasured twice,\n", "Measured twice"),
    "note with a comma": (PLAIN + "\nSource: the clinic, 2024\n", "the clinic"),
    "total": (PLAIN + "Total,1235794.5\n", "Total"),
    "joined files": (PLAIN.replace("\n2", "\nage,größe\n2"), "repeating"),
    "write.csv": ('"","age","größe"\n"1",0.5,1234.5\n"2",2,-7\n"3",3.25,1234567\n', "numbers the"),
    "write.table": ('"age" "größe"\n"1" 0.5 1234.5\n"2" 2 -7\n"3" 3.25 1234567\n', "numbers the"),
}


@pytest.mark.parametrize(("text", "note"), FORMS.values(), ids=FORMS)
def test_each_form_gives_the_clean_numbers_and_says_what_it_did(text, note):
    table = read_table(text.encode())
    assert_frame_equal(table, CLEAN, check_exact=True, check_index_type=True)
    assert note in " ".join(table.attrs["notes"]) if note else not table.attrs["notes"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    assert_frame_equal(read_table((mark + PLAIN).encode(encoding)), CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["µg/l", "°C", "é", "Preis €", "m²", "Größe", "año", "±"])
@pytest.mark.parametrize("padding", ["", "\n"])
def test_short_files_with_one_accent(name, encoding, padding):
    assert list(read_table(f"x,{name}\n1,2\n{padding}".encode(encoding))) == ["x", name]


def test_paths_and_file_objects_can_be_read_twice(tmp_path):
    path = tmp_path / "growth.CSV"
    path.write_bytes(PLAIN.encode())
    upload = io.BytesIO(PLAIN.encode())
    for source in (path, str(path), upload, upload):
        assert_frame_equal(read_table(source), CLEAN)


@pytest.mark.parametrize("missing", ["NA", ".", "n/a", "", " ", "#N/A"])
def test_missing_cells_keep_their_rows(missing):
    table = read_table(f"x,y\n1,{missing}\n2,2.5\n3,{missing}\n".encode())
    np.testing.assert_array_equal(table["y"], [np.nan, 2.5, np.nan])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("value\n1.5\n2\n", "value"),
        ("value\n1,5\n2\n", "value"),
        ("value\n1,5\n2,0\n", "value"),
        ("body weight\n1.5\n2\n", "body weight"),
        ("weight, kg\n1.5\n2\n", "weight, kg"),
        ("A title\n\nvalue\n1.5\n2\n\nA note\n", "value"),
    ],
)
def test_a_single_column(text, name):
    assert read_table(text.encode()).to_dict("list") == {name: [1.5, 2.0]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x,y\n1.234,950\n2.345,1.500\n", {"x": [1.234, 2.345], "y": [950, 1.5]}),
        ("x\ty\n1.234\t1\n2.345\t2\n", {"x": [1.234, 2.345], "y": [1, 2]}),
        ("x;y\n1.234;0,5\n950;1,234\n", {"x": [1234, 950], "y": [0.5, 1.234]}),
        ("x,y\n1,a;b\n2,c;d\n", {"x": [1, 2], "y": ["a;b", "c;d"]}),
        ("a, kg;b, cm\n1,5;2,5\n3,5;4,5\n", {"a, kg": [1.5, 3.5], "b, cm": [2.5, 4.5]}),
        ("a b\tc\nAnn 12\t3\nBo 14\t4\n", {"a b": ["Ann 12", "Bo 14"], "c": [3, 4]}),
        ('x, y\n1, "a, ""b""\nc"\n2, d\n', {"x": [1, 2], "y": ['a, "b"\nc', "d"]}),
        ('x,y\n1,5" nail\n2,0x10\n', {"x": [1, 2], "y": ['5" nail', "0x10"]}),
        ("age,2024\n1,2\n3,4\n", {"age": [1, 3], "2024": [2, 4]}),
        ("Study, 2024\nx y\n1 2\n3 4\n", {"x": [1, 3], "y": [2, 4]}),
        ("e\u0301\ne\u0301\né\n", {"é": ["é", "é"]}),
        (",x\nAnn,1\nBo,2\n", {"column_1": ["Ann", "Bo"], "x": [1, 2]}),
        ("sex,town\nf,Ayr\nm,Ely\n", {"sex": ["f", "m"], "town": ["Ayr", "Ely"]}),
        ("g,x\nTotal,1\nb,2\nTotal,3\n", {"g": ["Total", "b", "Total"], "x": [1, 2, 3]}),
        ("id\n9007199254740993\n-1\n", {"id": [9007199254740993, -1]}),
    ],
)
def test_tables_that_invite_a_misreading(text, expected):
    assert read_table(text.encode()).to_dict("list") == expected


@pytest.mark.parametrize("last", ["Cy,", "\nCy,", "Cy,NA"])
def test_a_last_row_without_its_value_is_data(last):
    assert read_table(f"who,x\nAnn,1\nBo,2\n{last}\n".encode())["who"].iloc[-1] == "Cy"


@pytest.mark.parametrize(
    ("early", "late", "first", "last"),
    [("1", "2,5", 1, 2.5), ("1.234", "950,5", 1234, 950.5), ("0.5", "<0.1", "0.5", "<0.1")],
)
def test_a_late_row_counts_as_much_as_an_early_one(early, late, first, last):
    table = read_table(("x;y\n" + f"1;{early}\n" * 3000 + f"1;{late}\n").encode())
    assert table["y"].iloc[[0, -1]].tolist() == [first, last]


@pytest.mark.parametrize("word", ["a" * 200, "a,\n" * 70 + "b"], ids=["plain", "line breaks"])
def test_a_long_file_loses_nothing_between_blocks(word):
    text = "n,word\n" + "".join(f'{n},"{word}"\n' for n in range(6000))
    assert read_table(text.encode()).to_dict("list") == {"n": [*range(6000)], "word": [word] * 6000}


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-01-31", "2024-02-01"),
        ("2024/1/31", "2024/2/1"),
        ("31/01/2024", "01/02/2024"),
        ("1/31/24", "2/1/24"),
        ("31.01.2024", "1.2.2024"),
        ("31 Jan 2024", "February 1, 2024"),
        ("31-Jan-24", "01feb2024"),
        ("1/31/2024 12:00 AM", "2/1/2024 0:00"),
        ("2024-01-31T01:00:00+01:00", "2024-02-01T00:00:00Z"),
    ],
)
def test_dates(dates):
    day = read_table("day;x\n{};1\n{};2\n;3\n".format(*dates).encode())["day"]
    assert day.tolist() == [pd.Timestamp(2024, 1, 31), pd.Timestamp(2024, 2, 1), pd.NaT]


@pytest.mark.parametrize("bad", ["2024-02-30", "2024-13-01", "soon"])
def test_a_cell_that_is_no_date_is_named(bad):
    table = read_table(f"day,x\n2024-01-30,1\n2024-01-31,2\n{bad},3\n".encode())
    assert table["day"].iloc[-1] == bad
    assert f"'{bad}' on line 4" in table.attrs["notes"][0]


def test_the_reference_data_read_as_pandas_reads_them(shared):
    paths = list((shared / "data").glob("*.csv"))
    assert paths
    for path in paths:
        assert_frame_equal(read_table(path), pd.read_csv(path), rtol=1e-14)
