"""Whether a loaded fit's arrays suit its model: the kernels that get them check no bounds."""

import dataclasses

import numpy as np

from mixcore import limits
from mixcore.models.base import Arrays, Model
from mixcore.models.regression.sweep import Modes
from mixcore.models.smoother.adaptive import AdaptiveSampler
from mixcore.models.smoother.model import Smoother
from mixcore.models.smoother.priors import AdaptivePrior
from mixcore.sampling.chains import begin
from mixcore.sampling.fit import Fit

Shapes = dict[str, tuple[tuple[int, ...], np.dtype]]


class Inconsistent(Exception):
    """The parts of a file contradict one another."""


def check(fit: Fit) -> None:
    _check_counts(fit)
    model = _checked_smoother(fit.model) if isinstance(fit.model, Smoother) else fit.model
    fresh = begin(model, chains=1, seed=0, warmup=0, thin=1, start=None)
    leading = (fit.chains, fit.kept)
    wanted = {name: (leading + a.shape[2:], a.dtype) for name, a in fresh.draws.items()}
    _check_arrays(fit.draws, wanted, "draws")
    for state in fit.states:
        np.random.default_rng().bit_generator.state = state.generator
        _check_arrays(state.arrays, _state_shapes(fresh.states[0].arrays, state.arrays), "states")
        if isinstance(model, Smoother):
            for group in model.split(state.arrays):
                components = np.arange(model.component_count)
                _require(group["labels"].max() in components, "a row's label names no component")
                sticks = np.sort(group["order"])
                _require(np.array_equal(sticks, components), "its sticks are not its components")


def _check_counts(fit: Fit) -> None:
    counts = fit.seed, fit.warmup, fit.thin, fit.sweeps
    whole = all(type(count) is int and count >= 0 for count in counts)
    _require(whole and fit.thin > 0 and fit.kept > 0, "its counts make no sense")
    _require(0 < fit.chains <= limits.CHAINS, "its number of chains makes no sense")
    _require(
        (fit.sweeps - fit.warmup) // fit.thin == fit.kept and fit.sweeps <= limits.SWEEPS,
        "its sweeps do not add up to its draws",
    )


def _checked_smoother(model: Smoother) -> Model:
    """Check what was learned, and return a model of the same shapes whose start runs no sweep."""
    shapes = {name: (values.shape, np.dtype(float)) for name, values in model.learned.items()}
    _check_arrays(model.learned, shapes, "learned arrays")
    if isinstance(model.prior, AdaptivePrior):
        model = dataclasses.replace(model, prior=None)
    rng = np.random.default_rng(0)
    for sampler in model.samplers:
        if isinstance(sampler, AdaptiveSampler):
            layout, terms = sampler.layout, sampler.x.shape[1]
            scored = layout.scores(sampler.x[:2]).shape == (2, terms)
            _require(scored and len(layout.trend_knots) == len(layout.spread_knots) == terms)
            _require(layout.centre.shape == layout.unit.shape == ())
            # A draw from the prior is shaped by the knots, and a start by the pilot curves.
            _check_arrays(sampler.start(rng), _shapes(sampler.draw_prior(rng)), "learned arrays")
    return model


def _state_shapes(fresh: Arrays, saved: Arrays) -> Shapes:
    """A fresh state's, but for the number of modes: another release may find more or fewer."""
    shapes = _shapes(fresh)
    for name in shapes.keys() & set(Modes._fields):
        modes = max(len(saved["shares"]), 1)
        shapes[name] = (modes, *fresh[name].shape[1:]), fresh[name].dtype
    return shapes


def _shapes(arrays: Arrays) -> Shapes:
    return {name: (values.shape, values.dtype) for name, values in arrays.items()}


def _check_arrays(arrays: Arrays, wanted: Shapes, what: str) -> None:
    _require(_shapes(arrays) == wanted, f"its {what} do not suit its model")
    for values in arrays.values():
        # Infinity is no fault: it is the log density of a start that the prior rules out.
        possible = ~np.isnan(values) if values.dtype.kind == "f" else values >= 0
        _require(possible.all(), f"its {what} hold impossible values")


def _require(holds: object, fault: str = "its learned arrays do not suit its model") -> None:
    if not holds:
        raise Inconsistent(fault)
