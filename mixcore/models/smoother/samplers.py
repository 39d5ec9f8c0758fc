"""From a smoother's settings and numbers to its samplers, one for each group of rows."""

from dataclasses import asdict, fields
from typing import NamedTuple

import numpy as np

from mixcore.models.base import Arrays
from mixcore.models.smoother import recorded
from mixcore.models.smoother.adaptive import AdaptiveSampler
from mixcore.models.smoother.layout import Layout, spline_bases
from mixcore.models.smoother.pilot import Pilot, choose_scale
from mixcore.models.smoother.priors import NormalWishart
from mixcore.models.smoother.textbook import TextbookSampler
from mixcore.numerics.blas import one_blas_thread
from mixcore.scales import BoxCox, Identity, Scale, SoftLog

Sampler = AdaptiveSampler | TextbookSampler
_SCALES = {kind.__name__: kind for kind in (Identity, BoxCox, SoftLog)}


class Group(NamedTuple):
    """One group's predictors, and its response as recorded and as fitted."""

    x: np.ndarray
    recorded: np.ndarray
    y: np.ndarray
    scores: np.ndarray


def prepare(x: np.ndarray, y: np.ndarray) -> Group:
    """The numbers that the default prior fits, in an order that suits the memory cache."""
    order = np.lexsort((*x.T[1:], y, x[:, 0]))
    x, y = np.column_stack([recorded.tamed(column) for column in x[order].T]), y[order]
    smooth = recorded.unrounded(recorded.tamed(y), x[:, 0])
    return Group(x, y, smooth, recorded.normal_scores(x, smooth))


@one_blas_thread()
def learn(groups: list[Group], scale: Scale | None) -> dict[str, np.ndarray]:
    """Everything the default prior takes from the data, the scale too if none is given."""
    bases = [spline_bases(group.x) for group in groups]
    pilots = [Pilot(group.x, group.y, *pair) for group, pair in zip(groups, bases, strict=True)]
    if scale is None:
        as_recorded = np.concatenate([group.recorded for group in groups])
        scale = choose_scale(as_recorded, np.concatenate([group.y for group in groups]), pilots)
    learned = scale_arrays(scale)
    for i, (group, pair, pilot) in enumerate(zip(groups, bases, pilots, strict=True)):
        layout = Layout.of(group.x, group.scores, *pair, pilot.fit(scale))
        learned |= {f"{name}_{i}": values for name, values in vars(layout).items()}
    return learned


def scale_arrays(scale: Scale) -> dict[str, np.ndarray]:
    return {type(scale).__name__: np.array(list(asdict(scale).values()), dtype=float)}


def scale_from(learned: Arrays) -> Scale:
    (name,) = _SCALES.keys() & learned.keys()
    return _SCALES[name](*learned[name].tolist())


def layout_from(learned: Arrays, group: int) -> Layout:
    return Layout(**{field.name: learned[f"{field.name}_{group}"] for field in fields(Layout)})


def vague_prior(x: np.ndarray, y: np.ndarray) -> NormalWishart:
    """For a single component: free of units, and so weak that the line is least squares'."""
    columns = np.vstack([y, x.T])
    variances = columns.var(axis=1)
    return NormalWishart(
        columns.mean(axis=1), np.diag(0.01 / variances), np.diag(1e-6 * variances), len(columns)
    )
