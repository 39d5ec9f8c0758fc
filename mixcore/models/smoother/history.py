"""Recording a chain's state from inside a kernel."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mixcore.models.base import Arrays
from mixcore.numerics.compiler import kernel

_NUMBERS = ("concentration", "occupied")


class History(NamedTuple):
    """Flat views of some parts of a state, and room for their kept values."""

    parts: tuple[np.ndarray, ...]
    kept: tuple[np.ndarray, ...]

    @classmethod
    def of(cls, state: Arrays, names: Sequence[str], draws: int) -> Self:
        parts = tuple(state[name].reshape(-1) for name in names)
        return cls(parts, tuple(np.empty((draws, part.size)) for part in parts))

    def draws(self, state: Arrays, names: Sequence[str]) -> dict[str, np.ndarray]:
        """What was kept, shaped (draw, ...) like each part; a lone number loses its axis."""
        return {
            name: kept[:, 0] if name in _NUMBERS else kept.reshape(-1, *state[name].shape)
            for name, kept in zip(names, self.kept, strict=True)
        }


def as_draw(state: Arrays, names: Sequence[str]) -> dict[str, np.ndarray]:
    """A state as a run of one draw."""
    return {name: state[name] if name in _NUMBERS else state[name][None] for name in names}


@kernel
def record(history: History, draw: int) -> None:
    for index in range(len(history.parts)):
        part, kept = history.parts[index], history.kept[index]
        for i in range(part.size):
            kept[draw, i] = part[i]
