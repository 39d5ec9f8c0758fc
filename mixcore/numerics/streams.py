"""Random streams whose whole state fits in an array, so that a chain's state can hold several."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


def new_stream(rng: np.random.Generator) -> np.ndarray:
    return np.random.SFC64(rng.integers(2**63)).state["state"]["state"]


@contextmanager
def stored_generator(words: np.ndarray) -> Iterator[np.random.Generator]:
    """A generator that starts from `words` and leaves its final state there."""
    bits = np.random.SFC64()
    bits.state = {**bits.state, "state": {"state": words}}
    yield np.random.Generator(bits)
    words[:] = bits.state["state"]["state"]
