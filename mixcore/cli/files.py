"""The commands' way in and out: tables, notes, and files that are never overwritten unasked."""

import os
import sys
from argparse import Namespace
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from mixcore.cli.arguments import spelling
from mixcore.errors import DataError, SettingError
from mixcore.rows import cells
from mixcore.storage import replacing
from mixcore.tables import CENSORED_CHOICES, AmbiguousTable, non_numeric_cells, read_table, to_csv

_READING = (
    "sheet",
    "separator",
    "decimal",
    "header_line",
    "day_first",
    "repeated",
    "ragged",
    "censored",
)


def reading(options: Namespace) -> dict[str, Any]:
    """The options of `read_table` that were given."""
    return {name: value for name in _READING if (value := getattr(options, name)) is not None}


def read(options: Namespace, *, used: Collection[str] | None = None) -> pd.DataFrame:
    try:
        table = read_table(options.file, used=used, **reading(options))
    except AmbiguousTable as question:
        raise _asking(question.problem, question.option, question.choices) from None
    note(*table.attrs["notes"])
    return table


def require_settled(table: pd.DataFrame, names: Iterable[str]) -> None:
    """Refuse a column that is numbers but for cells such as <0.5."""
    for name in names:
        if name in table and len(stray := non_numeric_cells(table[name])):
            problem = f"Column '{name}' is numeric but for {cells(stray)}, counting rows from 0."
            raise _asking(problem, "censored", CENSORED_CHOICES)


def check_destinations(options: Namespace) -> None:
    """Refuse now, rather than after a fit, any file that should not or cannot be written."""
    inputs = [path for name in ("file", "fit") if (path := getattr(options, name, None))]
    taken = {_real(path): "an input" for path in inputs}
    for flag in ("output", "report", "save", "script"):
        if (given := getattr(options, flag, None)) is None:
            continue
        path, start = _real(given), f"--{flag} '{given}'"
        if path in taken:
            raise SettingError(f"{start} is also {taken[path]}. Choose another name.")
        taken[path] = f"given to --{flag}"
        if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
            raise SettingError(f"{start} is in a folder that is missing or read-only.")
        if os.path.lexists(path) and not path.is_file():
            raise SettingError(f"{start} is not an ordinary file. Give a file's name.")
        if os.path.lexists(path) and not options.force:
            raise SettingError(f"{start} exists. Choose another name, or add --force.")


def write(path: str, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
    note(f"Wrote '{path}'.")


def deliver(table: pd.DataFrame, path: str | None) -> None:
    """The table as CSV, to a file or else to standard output."""
    if path is not None:
        write(path, to_csv(table))
        return
    try:
        sys.stdout.buffer.write(to_csv(table).encode())
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DataError(f"Cannot write the table: {error.strerror}.") from None


def note(*sentences: str) -> None:
    for sentence in sentences:
        print(sentence, file=sys.stderr)


def _asking(problem: str, option: str, choices: dict[str, Any]) -> DataError:
    flags = (f"{spelling(option, value)} ({label})" for label, value in choices.items())
    return DataError(f"{problem} Add {' or '.join(flags)}.")


def _real(path: str) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))
