"""Cut the table out of its rows: names above, data between, notes and totals below."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mixcore.errors import DataError, SettingError
from mixcore.tables.ambiguity import AmbiguousTable, quoted
from mixcore.tables.cells import is_word
from mixcore.tables.header import SAMPLE_ROWS, Pattern, find_header
from mixcore.tables.rows import Rows
from mixcore.tables.size import check_shape

_FOOTER_ROWS = 30
_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|mean|average|summe|gesamt|mittelwert):?")


def cut_table(
    rows: Rows, notes: list[str], *, header_line: int | tuple[int, ...] | None, ragged: str | None
) -> list[pd.Series]:
    """The named columns of text, labelled by line. What is left out is added to `notes`."""
    filled = np.flatnonzero(rows.extents)
    if not filled.size:
        raise DataError("The file is empty. Choose one with column names and rows of data.")
    check_shape(columns=rows.extents.max())
    sample = [rows.row(at) for at in range(min(len(rows.lines), filled[0] + SAMPLE_ROWS))]
    pattern = Pattern.of(sample)
    header = [find_header(rows, sample)] if header_line is None else _at_lines(rows, header_line)
    titles = np.setdiff1d(filled[filled < max(header, default=0)], header)
    _note_skipped(rows, titles, "above the column names", notes)
    body = filled[filled > max(header, default=-1)]
    names = _joined_names(rows, header) if header else [""] * pattern.width
    body = _without_footer(rows, body, pattern, notes)
    if not body.size:
        raise DataError("The file has no rows of data under its column names. Check the export.")
    if n_blank := body[-1] - body[0] + 1 - body.size:
        notes.append(f"Skipped {n_blank:,} blank {'row' if n_blank == 1 else 'rows'}.")
    body = _without_repeated_header(rows, body, names, notes)
    if ragged == "row_names" or _has_row_numbers(rows, body, names):
        names = ["", *names]
    body = _even_rows(rows, body, names, ragged, notes)
    width = max(len(names), rows.extents[body].max(initial=0))
    check_shape(rows=body.size, columns=width)
    names += [""] * (width - len(names))
    return _named([rows.column(at, body).rename(name) for at, name in enumerate(names)], notes)


def _at_lines(rows: Rows, header_line: int | tuple[int, ...]) -> list[int]:
    lines = np.atleast_1d(header_line)
    found = np.flatnonzero(np.isin(rows.lines, lines) & (rows.extents > 0))
    if found.size != lines.size and header_line != 0:
        raise SettingError(
            f"header_line={header_line!r} is not a line with text. Count lines from 1, "
            "or give 0 if the columns have no names."
        )
    return found.tolist()


def _joined_names(rows: Rows, header: list[int]) -> list[str]:
    width = rows.widths[header].max()
    names = (" ".join(rows.column(at, np.array(header))) for at in range(width))
    return [unicodedata.normalize("NFC", " ".join(name.split())) for name in names]


def _note_skipped(rows: Rows, skipped: np.ndarray, why: str, notes: list[str]) -> None:
    if skipped.size:
        more = f" and {skipped.size - 1:,} more" if skipped.size > 1 else ""
        first = skipped[0]
        notes.append(f"Skipped line {rows.lines[first]} ({quoted(rows.text(first))}){more}, {why}.")


def _without_footer(rows: Rows, body: np.ndarray, pattern: Pattern, notes: list[str]) -> np.ndarray:
    gaps = body[1:][np.diff(body) > 1]
    end = body.size
    while end > max(1, body.size - _FOOTER_ROWS):
        at = body[end - 1]
        apart = bool(gaps.size) and body[-1] - _FOOTER_ROWS < gaps[-1] <= at
        if not (_is_note(rows.row(at), pattern, apart=apart) or _is_summary(rows, at, pattern)):
            break
        end -= 1
    for at in range(end, body.size):
        _note_skipped(rows, body[at : at + 1], "a note or total under the table", notes)
    return body[:end]


def _is_note(row: list[str], pattern: Pattern, *, apart: bool) -> bool:
    """Whether a last row is prose; `apart` says that a blank row lies between it and the data."""
    first, *others = filter(None, row)
    position = row.index(first)
    if not is_word(first) or position > min(pattern.used):
        return False
    set_off = apart and " " in first
    out_of_place = position in pattern.valued or position not in pattern.used
    if others:
        misfit = len(row) != pattern.width or pattern.has_labels(row)
        return set_off and (out_of_place or (misfit and not pattern.has_values(row)))
    if len(pattern.used) == 1:
        return out_of_place and (apart or ": " in first)
    return set_off or out_of_place or len(row) == 1 or ": " in first


def _is_summary(rows: Rows, at: int, pattern: Pattern) -> bool:
    label = next(filter(None, rows.row(at)))
    if not pattern.valued or not _SUMMARY.fullmatch(label):
        return False
    # A label that recurs in its column is a category.
    column = rows.column(rows.row(at).index(label), np.arange(at))
    return not (column.iloc[1:] == label).any()


def _without_repeated_header(
    rows: Rows, body: np.ndarray, names: list[str], notes: list[str]
) -> np.ndarray:
    """Files joined end to end repeat their line of names."""
    if sum(map(is_word, names)) < 2:
        return body
    same = pc.equal(rows.cells.take(rows.starts[body]), names[0]).to_numpy(zero_copy_only=False)
    repeats = body[same]
    for at, name in enumerate(names):
        repeats = repeats[(rows.column(at, repeats) == name).to_numpy()]
    _note_skipped(rows, repeats, "repeating the column names", notes)
    return body[~np.isin(body, repeats)]


def _counts_rows(cells: pd.Series) -> bool:
    if cells.empty or cells.iloc[0] not in ("0", "1"):
        return False
    counter = pd.Series(np.arange(len(cells)) + int(cells.iloc[0]), index=cells.index)
    return bool((cells == counter.astype("int64[pyarrow]").astype("str")).all())


def _has_row_numbers(rows: Rows, body: np.ndarray, names: list[str]) -> bool:
    """R's write.table gives its column of row numbers no cell in the header."""
    longer = (rows.widths[body] == len(names) + 1).all() and (rows.extents[body] > len(names)).any()
    return bool(longer) and _counts_rows(rows.column(0, body))


def _even_rows(
    rows: Rows, body: np.ndarray, names: list[str], ragged: str | None, notes: list[str]
) -> np.ndarray:
    n_named = max((at + 1 for at, name in enumerate(names) if name), default=len(names))
    uneven = (rows.widths[body] < n_named) | (rows.extents[body] > len(names))
    if not uneven.any():
        return body
    first = body[uneven][0]
    problem = (
        f"Line {rows.lines[first]} ({quoted(rows.text(first))}) has {rows.widths[first]} cells "
        f"where the header has {len(names)} (uneven rows in all: {uneven.sum():,})."
    )
    if ragged == "pad":
        notes.append(f"{problem} Absent cells are missing, and extra cells have new columns.")
        return body
    if ragged == "skip" and not uneven.all():
        _note_skipped(rows, body[uneven], "having too few or too many cells", notes)
        return body[~uneven]
    choices = {"keep such rows, filling from the left": "pad"}
    if not uneven.all():
        choices["leave such rows out"] = "skip"
    if (rows.widths[body] == len(names) + 1).all():
        choices["the first cell is the row's name"] = "row_names"
    raise AmbiguousTable(problem, "ragged", choices)


def _named(columns: list[pd.Series], notes: list[str]) -> list[pd.Series]:
    """Drop the nameless columns that hold nothing, and name the others."""
    kept = []
    n_blank = 0
    has_names = any(column.name for column in columns)
    for position, column in enumerate(columns, start=1):
        if column.name:
            kept.append(column)
        elif (column == "").all():
            n_blank += 1
        elif position == 1 and has_names and _counts_rows(column):
            notes.append("Left out the first column, which only numbers the rows.")
        else:
            kept.append(column.rename(f"column_{position}"))
            notes.append(f"Column {position} has no name, so it is called 'column_{position}'.")
    if n_blank:
        notes.append(f"Skipped {n_blank:,} blank {'column' if n_blank == 1 else 'columns'}.")
    return kept


def with_distinct_names(
    columns: list[pd.Series], notes: list[str], *, repeated: str | None
) -> list[pd.Series]:
    taken = Counter(column.name for column in columns)
    distinct: dict[str, pd.Series] = {}
    for column in columns:
        name = column.name
        if name not in distinct:
            distinct[name] = column
        elif repeated == "first":
            notes.append(f"Left out a later column that is also called {quoted(name)}.")
        elif repeated == "number":
            numbered = (f"{name}_{n}" for n in range(2, len(columns) + 2))
            new = next(other for other in numbered if other not in taken and other not in distinct)
            distinct[new] = column.rename(new)
            notes.append(f"A later column called {quoted(name)} is now {quoted(new)}.")
        else:
            raise AmbiguousTable(
                f"The header above line {column.index[0]} names {taken[name]} columns "
                f"{quoted(name)}.",
                "repeated",
                {"number the later ones": "number", "keep only the first": "first"},
            )
    return list(distinct.values())
