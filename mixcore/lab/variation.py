"""A smoother's hyperparameters by name: changing them, and saying how fits differ in them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from mixcore import limits
from mixcore.errors import SettingError
from mixcore.lab.prior import require_smoother
from mixcore.models.smoother.model import Smoother
from mixcore.models.smoother.priors import AdaptivePrior, DirichletProcess, NormalWishart
from mixcore.rows import listed
from mixcore.sampling.fit import Fit
from mixcore.settings import positive_number, whole_number

Setting = Mapping[str, float]

_FACTOR = "_factor"
# What tells fits of one model apart, in the order that it is called on.
_RUN_OPTIONS = {"seed": "seed", "chains": "chains", "draws": "kept", "sweeps": "sweeps"}


def hyperparameters(model: Smoother) -> dict[str, tuple[float, ...]]:
    """The names that `vary` and `sweep` take for this model, each with values worth trying.

    A name that ends in `_factor` multiplies that matrix of the textbook prior.
    """
    offered: dict[str, tuple[float, ...]] = {"smoothness": (-1.0, -0.5, 0.0, 0.3, 0.6, 1.0)}
    if isinstance(prior := require_smoother(model).prior, NormalWishart):
        offered = {
            "scale_factor": (0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
            "df": tuple(len(prior.mean) + above for above in (1.0, 6.0, 18.0, 58.0)),
            "mean_precision_factor": (0.1, 1.0, 10.0, 100.0),
        }
    if isinstance(model.weights, DirichletProcess):
        return offered | {"concentration": (0.1, 0.5, 2.0, 5.0)}
    return offered | {"components": (1, 2, 5, 20), "concentration": (0.1, 1.0, 10.0, 40.0)}


def vary(model: Smoother, **setting: float) -> Smoother:
    """The model with some of its `hyperparameters` changed."""
    return model.replace(**changes(model, setting))


def changes(model: Smoother, setting: Setting) -> dict[str, Any]:
    """The keywords of `model.replace` for a setting, checked without touching the data."""
    offered = hyperparameters(model)
    if unknown := [name for name in setting if name not in offered]:
        raise SettingError(
            f"This model has no hyperparameter {listed(unknown)}. Choose from {listed(offered)}."
        )
    fields: dict[str, Any] = {"prior": model.prior}
    for name, value in setting.items():
        if name == "components":
            fields[name] = whole_number(name, value)
            limits.refuse_past(limits.SMOOTHER_COMPONENTS, value, name, "Ask for fewer.")
        elif name == "concentration":
            fields["weights"] = type(model.weight_prior)(value)
        elif name.endswith(_FACTOR):
            matrix, prior = name.removesuffix(_FACTOR), fields["prior"]
            scaled = positive_number(name, value) * np.array(getattr(prior, matrix))
            fields["prior"] = replace(prior, **{matrix: scaled})
        else:
            fields["prior"] = replace(fields["prior"] or AdaptivePrior(), **{name: value})
    return fields


def label(setting: Mapping[str, Any]) -> str:
    """A setting in a few words, such as "smoothness 0.5, components 5"."""
    return ", ".join(
        f"{name.replace(_FACTOR, ' ×').replace('_', ' ')} {short(value)}"
        for name, value in setting.items()
    )


def differences(fits: Sequence[Fit]) -> list[str]:
    """A label for each fit that names only what sets it apart from the others."""
    facts = [_facts(require_smoother(fit.model)) for fit in fits]
    for option, attribute in _RUN_OPTIONS.items():
        if any(facts.count(one) > 1 for one in facts):
            pairs = zip(facts, fits, strict=True)
            facts = [one | {option: getattr(fit, attribute)} for one, fit in pairs]
    # A hyperparameter that the other kind of prior lacks is no difference: the kind says it all.
    apart = [
        {k: v for k, v in one.items() if any(other.get(k, v) != v for other in facts)}
        for one in facts
    ]
    return [label(own or {"prior": one["prior"]}) for own, one in zip(apart, facts, strict=True)]


def _facts(model: Smoother) -> dict[str, Any]:
    facts: dict[str, Any] = {"formula": model.formula, "rows": len(model.rows)}
    if isinstance(prior := model.prior or AdaptivePrior(), AdaptivePrior):
        facts |= {"prior": "adaptive", "smoothness": prior.smoothness, "transform": model.transform}
    else:
        facts |= {"prior": "textbook", "df": prior.df, "mean": prior.mean}
        facts |= {name: _entries(getattr(prior, name)) for name in ("scale", "mean_precision")}
    facts["concentration"] = (model.weights and model.weights.concentration) or "automatic"
    if isinstance(model.weights, DirichletProcess):
        return facts | {"weights": "Dirichlet process"}
    return facts | {"weights": "finite", "components": model.component_count}


def _entries(matrix: Any) -> tuple[float, ...]:
    """The diagonal, and then the upper triangle unless it is all zero."""
    above = np.array(matrix)[np.triu_indices(len(matrix), 1)]
    return (*np.diag(matrix), *(above if above.any() else ()))


def short(value: Any) -> str:
    if isinstance(value, date):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, tuple):
        return f"({', '.join(map(short, value))})"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
