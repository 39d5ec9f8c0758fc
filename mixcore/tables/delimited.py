"""Split a text file into rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from bs4 import UnicodeDammit

from mixcore.errors import DataError
from mixcore.tables.cells import is_value
from mixcore.tables.header import SAMPLE_ROWS, Pattern, header_candidates
from mixcore.tables.rows import ROW_TYPE, Rows
from mixcore.tables.size import check_shape

WHITESPACE = " "
# ASCII's unit separator, which no table holds, leaves each line whole.
_ONE_COLUMN = "\x1f"
_SAMPLE_CHARACTERS = 200_000
_BATCH_ROWS = 20_000


def split_text(data: bytes, separator: str | None) -> tuple[Rows, str]:
    """The rows of a text file, and the separator that split them."""
    text = _decode(data)
    check_shape(rows=text.count("\n") - 1)
    separator = separator or _find_separator(text)
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    n_quotes = text.count('"')
    del text
    if separator == WHITESPACE:
        lines = pc.replace_substring_regex(pc.utf8_trim_whitespace(lines), "[ \t]+", " ")
    rows = _split_simply(lines, separator, n_quotes) or _split_quoted(lines, separator)
    return rows, separator


def _decode(data: bytes) -> str:
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise DataError(
            "The file is not a table in a known form. Save it as CSV in UTF-8, "
            "or as an Excel, Stata or Parquet file."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _find_separator(text: str) -> str:
    if declared := re.match(r'"?sep=(.)"?\n', text):
        return declared[1]
    lines = text[:_SAMPLE_CHARACTERS].split("\n")[:SAMPLE_ROWS]
    merits = {separator: _merit(lines, separator) for separator in ("\t", ";", ",", "|", " ")}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best] else _ONE_COLUMN


def _merit(lines: list[str], separator: str) -> tuple[int, ...]:
    """How well a separator splits the first lines, as a key to sort by; empty if not at all.

    Spaces rank below the other separators, because they also occur within cells.
    """
    if separator == WHITESPACE:
        lines = [" ".join(line.split()) for line in lines]
    sample: list[list[str]] = []
    with suppress(csv.Error):
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            sample.append([cell.strip() for cell in row])
    filled = [row for row in sample if any(row)]
    if not filled:
        return ()
    width = Pattern.of(sample).width
    at = next(iter(header_candidates(sample)), sample.index(filled[0]))
    header, body = sample[at], sample[at + 1 :]
    if len(header) < 2:
        return ()
    if separator == WHITESPACE:
        return (1,) if width > 1 else ()
    if width == 1:
        # Mostly short rows: a ragged table, unless the mark only occurs in prose.
        is_ragged = any(len(row) > 1 and is_value(row[0]) for row in body)
        return (0,) if is_ragged else ()
    # A wrong separator leaves numbers joined to their neighbours, or cuts them at a decimal comma.
    in_values = sum(len(cell) for row in body for cell in row if is_value(cell))
    return (2, in_values, len(header) == width)


def _split_simply(lines: pa.Array, separator: str, n_quotes: int) -> Rows | None:
    """Split at every separator, which is quick, and right unless quotes protect one."""
    rows = Rows.from_lists(pc.split_pattern(lines, separator))
    if n_quotes == 0:
        return rows
    wrapped = pc.and_(pc.starts_with(rows.cells, '"'), pc.ends_with(rows.cells, '"'))
    wrapped = pc.and_(wrapped, pc.not_equal(rows.cells, '"'))
    if 2 * wrapped.true_count != n_quotes:
        return None
    return Rows(pc.utf8_trim_whitespace(pc.utf8_trim(rows.cells, '"')), rows.widths, rows.lines)


def _split_quoted(lines: pa.Array, separator: str) -> Rows:
    reader = csv.reader(_each_line(lines), delimiter=separator, skipinitialspace=True, strict=True)
    first_lines = [1]

    def records() -> Iterator[list[str]]:
        for record in reader:
            first_lines.append(reader.line_num + 1)
            yield record

    batches, remaining = [], records()
    try:
        while batch := list(islice(remaining, _BATCH_ROWS)):
            batches.append(pa.array(batch, ROW_TYPE))
    except csv.Error as error:
        raise DataError(
            f"Line {first_lines[-1]} opens a quotation mark that does not close at the end of "
            "its cell. Close or remove the mark."
        ) from error
    return Rows.from_lists(pa.concat_arrays(batches), np.array(first_lines[:-1]))


def _each_line(lines: pa.Array) -> Iterable[str]:
    for start in range(0, len(lines), _BATCH_ROWS):
        yield from (line + "\n" for line in lines.slice(start, _BATCH_ROWS).to_pylist())
