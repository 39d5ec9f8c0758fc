"""The simulator's settings, and its table as a source that every page can use."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import mixcore as mx
from app import sources
from app.settings import Setting, one_of, whole
from app.sources import Source

NAME = "simulated"
MOST_ROWS, LARGEST_SEED = 100_000, 10**9

SHAPE = Setting("shape", "waves", one_of(*mx.lab.SHAPES))
NOISE = Setting("noise", "constant", one_of(*mx.lab.NOISES))
ROWS = Setting("rows", 300, whole(1, MOST_ROWS))
SEED = Setting("data_seed", 1, whole(0, LARGEST_SEED))


@dataclass(frozen=True, eq=False)
class Simulated(Source):
    scenario: mx.lab.Scenario | None = None


def truth(source: Source, model: Any) -> mx.lab.Scenario | None:
    """What made the table, if it was simulated and the model is of y given x."""
    return source.scenario if isinstance(source, Simulated) and model.response == "y" else None


@lru_cache(maxsize=32)
def _simulated(scenario: mx.lab.Scenario) -> Simulated:
    about = (
        f"Shape: {scenario.shape}. Noise: {scenario.noise}. "
        f"{scenario.rows:,} rows from seed {scenario.seed}."
    )
    return Simulated(scenario.table(), "Simulated data", about, "x", "y", scenario=scenario)


def _current() -> Simulated:
    return _simulated(
        mx.lab.Scenario(shape=SHAPE.get(), noise=NOISE.get(), rows=ROWS.get(), seed=SEED.get())
    )


sources.register(NAME, "Simulated, with a known truth", _current)
