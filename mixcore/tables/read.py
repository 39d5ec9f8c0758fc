"""From a file to a table of numbers, dates and text."""

import io
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd

from mixcore.errors import DataError, MixcoreError, SettingError
from mixcore.tables.ambiguity import quoted
from mixcore.tables.cells import MISSING
from mixcore.tables.censored import CENSORED_CHOICES, non_numeric_cells, resolve_cells
from mixcore.tables.dates import read_dates
from mixcore.tables.delimited import split_text
from mixcore.tables.layout import cut_table, with_distinct_names
from mixcore.tables.numbers import read_numbers
from mixcore.tables.size import check_file
from mixcore.tables.typed import read_parquet, read_stata
from mixcore.tables.workbook import read_sheet

Source = str | os.PathLike[str] | bytes | IO[bytes]

_SIGNATURES = {
    b"PK\x03\x04": "Excel",
    b"\xd0\xcf\x11\xe0": "Excel",
    b"PAR1\x15": "Parquet",
    b"<stata_dta>": "Stata",
}
_SUFFIXES = {".dta": "Stata", ".parquet": "Parquet"}
_ALLOWED = {
    "decimal": (".", ","),
    "day_first": (True, False),
    "repeated": ("number", "first"),
    "ragged": ("pad", "skip", "row_names"),
    "censored": tuple(CENSORED_CHOICES.values()),
}


def read_table(
    source: Source,
    *,
    name: str | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_line: int | tuple[int, ...] | None = None,
    day_first: bool | None = None,
    repeated: str | None = None,
    ragged: str | None = None,
    censored: str | None = None,
    used: Collection[str] | None = None,
) -> pd.DataFrame:
    """Read delimited text, an Excel workbook, a Stata file or a Parquet file.

    Whatever was skipped or decided is listed in `table.attrs["notes"]`. A file with more than
    one reading raises `AmbiguousTable`, which names the option that settles it.

    Args:
        source: A path, bytes or a binary file object.
        name: The file's name, when `source` has none.
        sheet: The name of a workbook's sheet.
        separator: The character between cells; " " stands for any run of spaces and tabs.
        decimal: The decimal mark, "." or ",".
        header_line: The line of column names, counted from 1; several lines to join; 0 for none.
        day_first: Whether 01/02/2024 is in February.
        repeated: For columns of one name, "number" the later ones or keep the "first".
        ragged: For rows of another width than the header, "pad" or "skip" them, or take the
            first cells as "row_names".
        censored: For cells such as <0.5, "limit", "half" or "drop": see `resolve_cells`.
        used: The columns to be analysed. Any other that has leading zeros then stays text.
    """
    _check_options(
        decimal=decimal, day_first=day_first, repeated=repeated, ragged=ragged, censored=censored
    )
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise SettingError(f"separator={separator!r} is not usable. Give one character, like ';'.")
    data, own_name = _load(source)
    if not data:
        raise DataError("The file is empty. Export it again.")
    form = _form(data, name or own_name)
    notes: list[str] = []
    if form in ("Stata", "Parquet"):
        with _reading(form):
            columns = read_stata(data) if form == "Stata" else read_parquet(data)
        separator = None
    else:
        if form == "Excel":
            with _reading(form):
                rows, separator = read_sheet(data, sheet), None
        else:
            rows, separator = split_text(data, separator)
        columns = cut_table(rows, notes, header_line=header_line, ragged=ragged)
        del data, rows
    columns = with_distinct_names(columns, notes, repeated=repeated)
    table = _typed_table(columns, notes, decimal=decimal, separator=separator, day_first=day_first)
    for cells in columns:
        unused = used is not None and cells.name not in used
        if unused and cells.dtype == "str" and cells.str.fullmatch("0[0-9]+").any():
            table[cells.name] = cells.mask(cells == "").array
    table.attrs["notes"] = notes
    return _with_censored_cells(table, censored)


def _check_options(**options: object) -> None:
    for option, value in options.items():
        if value is not None and value not in _ALLOWED[option]:
            allowed = " or ".join(map(repr, _ALLOWED[option]))
            raise SettingError(f"{option}={value!r} is not known. Use {allowed}.")


def _load(source: Source) -> tuple[bytes, str]:
    """The source's bytes and name."""
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            check_file(path.stat().st_size)
            return path.read_bytes(), path.name
        except OSError as error:
            raise DataError(f"Cannot open '{path}': {error.strerror}. Check the path.") from error
    if isinstance(source, bytes):
        check_file(len(source))
        return source, ""
    if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
        raise DataError("A table is read from a path, bytes or a file opened with mode 'rb'.")
    if source.seekable():
        check_file(source.seek(0, io.SEEK_END))
        # An upload is read again after each question, so always start from the top.
        source.seek(0)
    return _load(source.read())[0], str(getattr(source, "name", ""))


def _form(data: bytes, name: str) -> str:
    by_content = (form for signature, form in _SIGNATURES.items() if data.startswith(signature))
    return next(by_content, _SUFFIXES.get(Path(name).suffix.lower(), "text"))


@contextmanager
def _reading(form: str) -> Iterator[None]:
    try:
        yield
    except MixcoreError:
        raise
    except Exception as error:  # Each library fails on a damaged file in many ways of its own.
        raise DataError(
            f"This is not a readable {form} file: it may be damaged or need a password. "
            f"Save it again, or as CSV. The reader said {quoted(str(error).strip())}."
        ) from error


def _typed_table(
    columns: list[pd.Series],
    notes: list[str],
    *,
    decimal: str | None,
    separator: str | None,
    day_first: bool | None,
) -> pd.DataFrame:
    texts = [cells.mask(cells.isin(MISSING)) for cells in columns if cells.dtype == "str"]
    typed = {column.name: column for column in columns}
    numeric = read_numbers(texts, notes, decimal=decimal, separator=separator)
    for cells in texts:
        if cells.name not in numeric:
            dates = read_dates(cells, notes, day_first=day_first)
            typed[cells.name] = cells.str.normalize("NFC") if dates is None else dates
    table = pd.DataFrame(typed | numeric).reset_index(drop=True)
    return table.astype(dict.fromkeys(table.select_dtypes("category"), "str"))


def _with_censored_cells(table: pd.DataFrame, how: str | None) -> pd.DataFrame:
    for name in table.select_dtypes("str"):
        cells = non_numeric_cells(table[name])
        if cells.empty:
            continue
        if how:
            table = resolve_cells(table, name, how)
        else:
            table.attrs["notes"].append(
                f"Column {quoted(name)} stays text because of cells that are not numbers "
                f"({len(cells):,} in all), such as {quoted(cells.iloc[0])}."
            )
    return table
