"""A fit's conditional mixture, in blocks of rows: the whole is too large to hold."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from mixcore.mixture import Mixture
from mixcore.models.base import Arrays, Model
from mixcore.sampling.fit import Fit, require_fit
from mixcore.settings import whole_number

_CURVE_DRAWS = 1_000
_BLOCK_VALUES = 400_000
_SMALLEST_BLOCK = 2


def every_draw(draws: Arrays) -> Arrays:
    """Chains laid end to end: (chain, draw, ...) becomes (draw, ...)."""
    return {
        name: values.reshape(values.shape[0] * values.shape[1], *values.shape[2:])
        for name, values in draws.items()
    }


def spaced(draws: Arrays, count: int) -> Arrays:
    """`count` draws spread evenly over all the chains, repeating some if there are too few."""
    chains, kept = next(iter(draws.values())).shape[:2]
    chain, draw = np.divmod((2 * np.arange(count) + 1) * (chains * kept) // (2 * count), kept)
    return {name: values[chain, draw] for name, values in draws.items()}


def curve_draws(draws: Arrays) -> Arrays:
    """The draws behind every curve and score: a fifth of them, and at least a thousand.

    Neighbouring draws say much the same, and curves cost more than sweeps. The choice never
    depends on the rows asked for, so scores and quantiles agree exactly.
    """
    chains, kept = next(iter(draws.values())).shape[:2]
    total = chains * kept
    return spaced(draws, min(total, max(_CURVE_DRAWS, total // 5)))


def thinned(fit: Fit, *, draws: int) -> Fit:
    """The fit with no more than `draws` draws per chain, for a quick look."""
    step = -(-require_fit(fit).kept // whole_number("draws", draws))
    kept = {name: values[:, step - 1 :: step] for name, values in fit.draws.items()}
    return replace(fit, draws=kept, thin=fit.thin * step)


def blocks(
    model: Model, draws: Arrays, table: pd.DataFrame, *, values_per_row: int = 1
) -> Iterator[tuple[slice, Mixture]]:
    """The mixture for successive slices of a table of complete rows.

    `values_per_row` is how many numbers the caller will make per row and draw.
    """
    conditional = model.conditional(draws)
    done, size = 0, _SMALLEST_BLOCK
    while done < len(table):
        rows = slice(done, min(done + size, len(table)))
        mixture = conditional(table.iloc[rows])
        yield rows, mixture
        _, components, count = mixture.weights.shape
        done = rows.stop
        size = max(_SMALLEST_BLOCK, _BLOCK_VALUES // (count * max(components, values_per_row)))


def gather(
    model: Model,
    draws: Arrays,
    table: pd.DataFrame,
    compute: Callable[[slice, Mixture], np.ndarray],
) -> np.ndarray:
    """`compute` over every block, joined along the rows."""
    return np.concatenate([compute(*block) for block in blocks(model, draws, table)])
