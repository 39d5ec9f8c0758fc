"""Settings: declared once, read and set from any page, and carried by links.

Values are what JSON holds: None, booleans, numbers, text, lists and dicts.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from app import state

Check = Callable[[Any], bool]

DECLARED: dict[str, "Setting"] = {}


@dataclass(frozen=True, eq=False)
class Setting:
    """`accepts` vets values that arrive in a link. A `per_table` setting is reset with the data."""

    name: str
    default: Any
    accepts: Check
    per_table: bool = False

    def __post_init__(self) -> None:
        if DECLARED.setdefault(self.name, self) is not self:
            raise ValueError(f"The setting '{self.name}' is declared twice.")

    def get(self) -> Any:
        return state.workspace().settings.get(self.name, self.default)

    def set(self, value: Any) -> None:
        if value == self.default:
            self.reset()
        else:
            state.workspace().settings[self.name] = value

    def reset(self) -> None:
        state.workspace().settings.pop(self.name, None)

    def entry(self, key: str, default: Any) -> "Entry":
        """One value of a setting that is a dict, for a control of its own."""
        return Entry(self, key, default)


@dataclass(frozen=True)
class Entry:
    setting: Setting
    key: str
    default: Any

    @property
    def name(self) -> str:
        return f"{self.setting.name}_{self.key}"

    def get(self) -> Any:
        return self.setting.get().get(self.key, self.default)

    def set(self, value: Any) -> None:
        self.setting.set(self.setting.get() | {self.key: value})


def forget_table() -> None:
    for setting in DECLARED.values():
        if setting.per_table:
            setting.reset()


def number(low: float = -math.inf, high: float = math.inf) -> Check:
    return lambda value: type(value) in (int, float) and low <= value <= high and abs(value) < 1e300


def whole(low: int, high: int) -> Check:
    return lambda value: type(value) is int and low <= value <= high


def one_of(*options: Any) -> Check:
    return lambda value: any(type(value) is type(o) and value == o for o in options)


def text(value: Any) -> bool:
    return isinstance(value, str)


def flag(value: Any) -> bool:
    return isinstance(value, bool)


def list_of(check: Check, *, most: int = 50) -> Check:
    return lambda value: isinstance(value, list) and len(value) <= most and all(map(check, value))


def dict_of(check: Check) -> Check:
    return lambda value: isinstance(value, dict) and all(map(check, value.values()))
