"""Read the tables that people have, and write tables that a spreadsheet opens safely."""

from mixcore.tables.ambiguity import AmbiguousTable
from mixcore.tables.censored import CENSORED_CHOICES, non_numeric_cells, resolve_cells
from mixcore.tables.read import read_table
from mixcore.tables.write import to_csv

__all__ = [
    "CENSORED_CHOICES",
    "AmbiguousTable",
    "non_numeric_cells",
    "read_table",
    "resolve_cells",
    "to_csv",
]
