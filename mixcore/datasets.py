"""Example tables, with their credit."""

import tomllib
from dataclasses import dataclass
from functools import cache

import pandas as pd

from mixcore.errors import DataError
from mixcore.resources import ROOT
from mixcore.rows import listed

_FOLDER = ROOT / "assets" / "examples"


@dataclass(frozen=True)
class Example:
    title: str
    about: str
    x: str
    y: str
    credit: str
    # For a simulated table, the parameters behind it: block, then term.
    truth: dict[str, dict[str, float]] | None = None


@cache
def catalogue() -> dict[str, Example]:
    """Every example, by the name that `load` takes."""
    index = tomllib.loads((_FOLDER / "index.toml").read_text(encoding="utf-8"))
    return {name: Example(**entry) for name, entry in index.items()}


def load(name: str) -> pd.DataFrame:
    if name not in catalogue():
        raise DataError(f"There is no example '{name}'. Choose from {listed(catalogue())}.")
    return pd.read_csv(_FOLDER / f"{name}.csv")
