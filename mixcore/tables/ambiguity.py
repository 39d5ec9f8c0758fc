"""The question put to the user when a file can be read in more than one way."""

from collections.abc import Mapping
from typing import Any

from mixcore.errors import DataError


class AmbiguousTable(DataError):
    """A file has several readings: pass one value of `choices` as the keyword `option`.

    `problem` is the message without the Python remedy, for a page or a command to show.
    """

    def __init__(self, problem: str, option: str, choices: Mapping[str, Any]) -> None:
        super().__init__(problem, option, choices)
        self.problem = problem
        self.option = option
        self.choices = dict(choices)

    def __str__(self) -> str:
        fixes = (f"{self.option}={value!r} ({label})" for label, value in self.choices.items())
        return f"{self.problem} Choose {' or '.join(fixes)}."


def quoted(text: str) -> str:
    """A piece of the user's file, short enough for a message."""
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"
