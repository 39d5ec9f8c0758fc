"""The one table that every page works on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import pandas as pd

import mixcore as mx
from app import settings, state
from app.settings import Setting
from mixcore.rows import is_continuous
from mixcore.tables import non_numeric_cells

OWN = "own"


@dataclass(frozen=True, eq=False)
class Source:
    """A table, and the columns to start with. `example` or `reading` tell a script how to get it.

    `reading` holds the options of `read_table` for an upload, whose file name is the `title`.
    `saved` names the saved fit that a table came from.
    """

    table: pd.DataFrame
    title: str
    about: str = ""
    x: str | None = None
    y: str | None = None
    credit: str = ""
    example: str | None = None
    reading: Mapping[str, Any] | None = None
    saved: str | None = None

    @cached_property
    def stray_cells(self) -> dict[str, pd.Series]:
        """The cells, such as <0.5, that keep mostly numeric columns from being numbers."""
        found = {name: non_numeric_cells(column) for name, column in self.table.items()}
        return {name: cells for name, cells in found.items() if len(cells)}

    @cached_property
    def starting_columns(self) -> tuple[str, str]:
        """The response and the predictor: those given, or the first two likely columns."""
        ranked = sorted(self.table, key=self._unlikeliness)
        x = self.x or ranked[0]
        y = self.y or next((name for name in ranked if name != x), x)
        return (x, y) if self.table[y].dtype.kind == "M" else (y, x)

    def _unlikeliness(self, name: str) -> int:
        column = self.table[name]
        constant = column.eq(column.iloc[0]).all()
        if constant or not (is_continuous(column) or name in self.stray_cells):
            return 3
        if self.table.shape[1] <= 2:
            return 0
        counts_rows = column.dtype.kind in "iuf" and column.diff().iloc[1:].eq(1).all()
        return 2 if counts_rows else int(column.dtype.kind == "M")


@dataclass(eq=False)
class Upload:
    """A file, the options for reading it, and the choices that it has been found to need."""

    name: str
    content: bytes
    reading: dict[str, Any] = field(default_factory=dict)
    asked: dict[str, Mapping[str, Any]] = field(default_factory=dict)


_recipes: dict[str, tuple[str, Callable[[], Source]]] = {}

DATA = Setting("data", "gagurine", lambda name: name in [*mx.datasets.catalogue(), *_recipes])


def register(name: str, title: str, make: Callable[[], Source]) -> None:
    """Offer a table that is made from settings, so that a link reproduces it.

    `make` must return the same object while those settings are unchanged: see `state.remember`.
    """
    _recipes[name] = title, make


def titles() -> dict[str, str]:
    """Everything that `choose` takes, with its title."""
    mine = own()
    examples = {name: example.title for name, example in mx.datasets.catalogue().items()}
    recipes = {name: title for name, (title, _) in _recipes.items()}
    private = {OWN: mine.name if isinstance(mine, Upload) else mine.title} if mine else {}
    return private | examples | recipes


def choose(name: str) -> None:
    if name != DATA.get():
        settings.forget_table()
        DATA.set(name)


def supply(table: Source | Upload) -> None:
    """Switch to a table of the user's own, which no link will carry."""
    state.workspace().kept[OWN] = table
    settings.forget_table()
    DATA.set(OWN)


def own() -> Source | Upload | None:
    return state.workspace().kept.get(OWN)


def is_private() -> bool:
    return DATA.get() == OWN


def current() -> Source:
    """The chosen table. Raises if it is an upload that cannot be read as it stands."""
    name, mine = DATA.get(), own()
    if name in _recipes:
        return _recipes[name][1]()
    if name != OWN or mine is None:
        return _example(name)
    if isinstance(mine, Source):
        return mine
    reading = dict(mine.reading)
    return state.remember("upload", (mine, reading), lambda: _read(mine, reading))


@cache
def _example(name: str) -> Source:
    entry = mx.datasets.catalogue()[name]
    table = mx.datasets.load(name)
    return Source(table, entry.title, entry.about, entry.x, entry.y, entry.credit, example=name)


def _read(upload: Upload, reading: dict[str, Any]) -> Source:
    table = mx.read_table(upload.content, name=upload.name, **reading)
    return Source(table, upload.name, reading=reading)
