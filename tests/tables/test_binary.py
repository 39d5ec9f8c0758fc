import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mixcore.tables import read_table
from tests.tables.files import saved, workbook

TABLE = pd.DataFrame(
    {
        "x": [1.234, np.nan, 2.345],
        "n": [1, 2, 3],
        "sex": ["f", "m", "f"],
        "day": pd.to_datetime(["2024-01-02", "2024-02-03", "2024-03-04"]).as_unit("us"),
    }
)


def test_a_german_workbook():
    rows = [
        ["Messwerte"],
        [],
        [None, "Tag", "Größe", "Wert", "IgG"],
        [None, dt.date(2024, 1, 2), 1.234, "1.234,5", "<0,5"],
        [None, dt.datetime(2024, 2, 3, 12), 950, "2,5", 1.25],
        [],
        ["Quelle: Labor"],
    ]
    table = read_table(workbook(Leer=[], Daten=rows))
    assert table.to_dict("list") == {
        "Tag": [pd.Timestamp(2024, 1, 2), pd.Timestamp(2024, 2, 3, 12)],
        "Größe": [1.234, 950],
        "Wert": [1234.5, 2.5],
        "IgG": ["<0.5", "1.25"],
    }
    assert "line 7 ('Quelle: Labor')" in " ".join(table.attrs["notes"])


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_stored_numbers_do_not_depend_on_the_decimal_mark(decimal):
    assert_frame_equal(read_table(saved(TABLE.to_excel, index=False), decimal=decimal), TABLE)


@pytest.mark.parametrize(("version", "name"), [(114, "old.DTA"), (118, None)])
def test_stata(version, name):
    labelled = TABLE.astype({"sex": "category"})
    data = saved(labelled.to_stata, write_index=False, version=version)
    assert_frame_equal(read_table(data, name=name).astype({"day": "M8[us]"}), TABLE)


def test_parquet():
    assert_frame_equal(read_table(saved(TABLE.set_axis([7, 3, 5]).to_parquet)), TABLE)


def test_other_parquet_types_become_numbers_dates_or_text():
    stored = pd.DataFrame(
        {
            "price": [Decimal("1.234"), Decimal("950")],
            "count": pd.array([1, None], "Int8"),
            "flag": [True, False],
            "day": [dt.date(2024, 1, 2)] * 2,
        }
    )
    table = read_table(saved(stored.to_parquet), decimal=",")
    assert table.iloc[0].tolist() == [1.234, 1, "True", pd.Timestamp(2024, 1, 2)]
