"""A model's settings as plain values, and back."""

import dataclasses
from typing import Any

import numpy as np

from mixcore.errors import SettingError
from mixcore.models.regression import FlatPrior, RegressionMixture, WeakPrior
from mixcore.models.smoother.model import Smoother
from mixcore.models.smoother.priors import AdaptivePrior, Dirichlet, DirichletProcess, NormalWishart

# Nothing else is ever built from a file.
_MODELS = (Smoother, RegressionMixture)
_PRIORS = (AdaptivePrior, NormalWishart, Dirichlet, DirichletProcess, WeakPrior, FlatPrior)
_CLASSES = {kind.__name__: kind for kind in (*_MODELS, *_PRIORS)}


def settings_of(specification: Any) -> dict[str, Any]:
    """The fields of a model or prior, but for the bulky ones that its repr leaves out."""
    fields = dataclasses.fields(specification)
    return {f.name: getattr(specification, f.name) for f in fields if f.init and f.repr}


def encode(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if not dataclasses.is_dataclass(value):
        return value
    name = type(value).__name__
    if _CLASSES.get(name) is not type(value):
        raise SettingError(f"Only mixcore's own models and priors can be saved, not a {name}.")
    return {"class": name} | {field: encode(part) for field, part in settings_of(value).items()}


def decode(value: Any, **bulky: Any) -> Any:
    if not isinstance(value, dict):
        return value
    settings = {field: decode(part) for field, part in value.items() if field != "class"}
    return _CLASSES[value["class"]](**settings, **bulky)
