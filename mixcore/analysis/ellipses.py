"""The components of a smoother, as outlines on the scatter plot."""

import numpy as np
import pandas as pd

from mixcore.analysis.tidy import beside
from mixcore.errors import SettingError
from mixcore.models.smoother.model import Smoother
from mixcore.rows import like_column, listed
from mixcore.sampling.fit import Fit


def ellipses(fit: Fit, *, chain: int = 0, draw: int = -1, along: str | None = None) -> pd.DataFrame:
    """Closed outlines that hold 80% of each component of one draw: component, weight, x, y.

    They are ellipses under the textbook prior; under the default they bend with the trend.
    """
    model = fit.model
    if not isinstance(model, Smoother):
        raise SettingError("Only a Smoother has ellipses: other models do not describe x.")
    formula = model.columns.formula
    along = along or formula.predictors[0]
    if along not in formula.predictors:
        raise SettingError(f"along must be one of {listed(formula.predictors)}, not '{along}'.")
    if not (-fit.chains <= chain < fit.chains and -fit.kept <= draw < fit.kept):
        raise SettingError(f"The fit has only {fit.chains} chains of {fit.kept:,} draws.")
    parts = model.split({name: values[chain, draw] for name, values in fit.draws.items()})
    tables = []
    for level, sampler, part in zip(model.columns.levels, model.samplers, parts, strict=True):
        x, y = sampler.outlines(part, formula.predictors.index(along))
        count, points = x.shape
        x = np.exp(x) if along in formula.logged else x
        group = pd.DataFrame({model.by: level} if model.by else {}, index=range(x.size))
        columns = {
            "component": np.repeat(np.arange(1, count + 1), points),
            "weight": np.repeat(part["weights"], points),
            "x": like_column(x.ravel(), model.rows.table[along]),
            "y": model.scale.inverse(y.ravel()),
        }
        tables.append(beside(group, columns))
    return pd.concat(tables, ignore_index=True)
