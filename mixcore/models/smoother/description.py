"""A smoother's settings and choices, in sentences."""

import numpy as np
import pandas as pd

from mixcore.models.smoother.priors import (
    LEFTOVER_MASS,
    AdaptivePrior,
    Dirichlet,
    DirichletProcess,
    NormalWishart,
)
from mixcore.rows import cells
from mixcore.scales import BoxCox, Scale, SoftLog


def of_weights(weights: Dirichlet | DirichletProcess, components: int) -> str:
    if components == 1:
        return "One normal component, so the trend is a straight line."
    if isinstance(weights, Dirichlet):
        return (
            f"Up to {components} normal components, with Dirichlet weights of total "
            f"concentration {weights.concentration:g}."
        )
    concentration = f"{weights.concentration:g}" if weights.concentration else "learned"
    return (
        f"A Dirichlet process (concentration {concentration}) cut at {components} components, "
        f"which leaves a weight under {LEFTOVER_MASS:g}."
    )


def of_prior(prior: AdaptivePrior | NormalWishart, components: int) -> str:
    if isinstance(prior, NormalWishart):
        return (
            f"Textbook prior: means centred on {_numbers(prior.mean)} with precision "
            f"{_numbers(prior.mean_precision)}; Wishart precisions with scale "
            f"{_numbers(prior.scale)} and {prior.df:g} degrees of freedom."
        )
    if components == 1:
        return "A vague prior, free of units."
    shared = "Adaptive prior: the components share a smooth trend and spread"
    if prior.smoothness == 0:
        return f"{shared}, whose roughness is learned from the data."
    way = "stiffer" if prior.smoothness > 0 else "wigglier"
    return f"{shared}, held {way} than the data suggest (smoothness {prior.smoothness:+g})."


def of_scale(scale: Scale, response: str, lowest: float) -> str:
    if isinstance(scale, BoxCox):
        name = f"Box-Cox scale with power {scale.power:g}" if scale.power else "log scale"
        return f"'{response}' is modelled on the {name}; results are in its own units."
    if not isinstance(scale, SoftLog):
        return f"'{response}' is modelled in its own units."
    if 3 * scale.knee < lowest:
        return f"'{response}' is never negative: it is modelled in its own units, kept above zero."
    return (
        f"'{response}' is never negative, so it is modelled on a scale that is logarithmic below "
        f"about {scale.knee:.3g} and linear above; results are in its own units."
    )


def of_wild_values(wild: pd.Series, *, tamed: bool) -> str:
    effect = (
        "Such a value counts only as very high or very low, so it barely moves the curves"
        if tamed
        else "This prior takes every value as it stands"
    )
    return f"'{wild.name}' is far outside the rest: {cells(wild)}. {effect}; check for a typo."


def _numbers(values: tuple[float, ...]) -> str:
    array = np.array(values)
    if array.ndim == 1:
        return "(" + ", ".join(f"{value:.4g}" for value in array) + ")"
    if np.array_equal(array, np.diag(np.diag(array))):
        return "diag" + _numbers(tuple(np.diag(array)))
    return "(" + ", ".join(_numbers(row) for row in array) + ")"
