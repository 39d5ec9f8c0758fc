"""How the chains are run, for every model."""

from typing import Any

from app.panels import controls
from app.settings import Setting, whole
from mixcore import limits

_LARGEST_SEED = 2**53 - 1  # what a browser's number holds exactly

CHAINS = Setting("chains", 4, whole(1, limits.CHAINS))
WARMUP = Setting("warmup", None, whole(0, limits.SWEEPS))
DRAWS = Setting("draws", None, whole(1, limits.DRAWS))
THIN = Setting("thin", 1, whole(1, limits.SWEEPS))
SEED = Setting("seed", 1, whole(0, _LARGEST_SEED))


def options() -> dict[str, Any]:
    """The keywords of `mixcore.sample`."""
    return {setting.name: setting.get() for setting in (CHAINS, WARMUP, DRAWS, THIN, SEED)}


def panel() -> None:
    controls.section("Sampler", ":material/casino:", _sliders)


def _sliders() -> None:
    controls.slider(
        CHAINS,
        "Chains",
        range(1, 9),
        help="Independent runs from different starts. Their agreement shows convergence.",
    )
    controls.slider(
        WARMUP,
        "Warm-up sweeps",
        (0, 10, 50, 100, 250, 500, 1_000, 2_000, 5_000, 10_000),
        names={None: "automatic"},
        help="Sweeps thrown away at the start of each chain, while it finds its way.",
    )
    controls.slider(
        DRAWS,
        "Draws per chain",
        (10, 50, 100, 250, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000),
        names={None: "until converged"},
        help="More draws make the curves steadier. They do not make the bands narrower.",
    )
    controls.slider(
        THIN,
        "Sweeps per draw",
        (1, 2, 5, 10, 20, 50, 100),
        help="Keeping only some sweeps lets a long run fit in memory.",
    )
    seed()


def seed() -> None:
    controls.number(
        SEED,
        "Seed",
        0,
        _LARGEST_SEED,
        help="The same seed gives the same numbers, here and in Python.",
    )
