"""Split a text file into rows of cells."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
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
_BLOCK_CHARACTERS = 1_000_000
_BATCH_ROWS = 500


def split_text(data: bytes, separator: str | None) -> tuple[Rows, str]:
    """The rows of a text file, and the separator that split them."""
    text = _decode(data)
    check_shape(rows=text.count("\n") - 1)
    separator = separator or _find_separator(text)
    return _split_simply(text, separator) or _split_quoted(text, separator), separator


def _decode(data: bytes) -> str:
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise DataError(
            "The file is not a table in a known form. Save it as CSV in UTF-8, "
            "or as an Excel, Stata or Parquet file."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _find_separator(text: str) -> str:
    if declared := re.match(r'"?sep=(.)"?\n', text):
        return declared[1]
    lines = text[:_BLOCK_CHARACTERS].lstrip("\n").split("\n")[:SAMPLE_ROWS]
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


def _blocks(text: str, separator: str) -> Iterator[tuple[pa.Array, int]]:
    """The lines in blocks, which keeps copies small, each with its count of quotation marks."""
    start = 0
    while start <= len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS)
        block = text[start : None if end < 0 else end]
        lines = pc.split_pattern(pa.array([block], pa.large_string()), "\n").flatten()
        if separator == WHITESPACE:
            lines = pc.binary_join(
                pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines)),
                pa.scalar(WHITESPACE, pa.large_string()),
            )
        yield lines, block.count('"')
        start += len(block) + 1


def _split_simply(text: str, separator: str) -> Rows | None:
    """Split at every separator, which is quick; None if quotation marks may protect one."""
    parts = []
    for lines, n_quotes in _blocks(text, separator):
        part = Rows.from_lists(pc.split_pattern(lines, separator))
        if n_quotes:
            wrapped = pc.and_(pc.starts_with(part.cells, '"'), pc.ends_with(part.cells, '"'))
            if 2 * pc.and_(wrapped, pc.not_equal(part.cells, '"')).true_count != n_quotes:
                return None
            part = replace(part, cells=pc.utf8_trim_whitespace(pc.ascii_trim(part.cells, '"')))
        parts.append(part)
    return Rows.joined(parts)


def _split_quoted(text: str, separator: str) -> Rows:
    lines = (line + "\n" for block, _ in _blocks(text, separator) for line in block.to_pylist())
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    first_lines = [1]

    def records() -> Iterator[list[str]]:
        for record in reader:
            first_lines.append(reader.line_num + 1)
            yield record

    parts, remaining = [], records()
    try:
        while batch := list(islice(remaining, _BATCH_ROWS)):
            parts.append(Rows.from_lists(pa.array(batch, ROW_TYPE)))
    except csv.Error as error:
        raise DataError(
            f"Line {first_lines[-1]} opens a quotation mark that does not close at the end of "
            "its cell. Close or remove the mark."
        ) from error
    return replace(Rows.joined(parts), lines=np.array(first_lines[:-1]))
