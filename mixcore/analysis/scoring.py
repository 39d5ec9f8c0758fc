"""Where cases lie in the predictive distribution."""

import numpy as np
import pandas as pd
from scipy import special

from mixcore.analysis.places import extrapolated, predictors_of
from mixcore.analysis.tidy import beside
from mixcore.mixture import Mixture
from mixcore.rows import numbers, require_columns
from mixcore.sampling.evaluate import curve_draws, gather
from mixcore.sampling.fit import Fit, require_fit


def score(fit: Fit, data: pd.DataFrame | None = None) -> pd.DataFrame:
    """Each row's `centile` (0 to 100), `z`, `log_density` and whether it is `extrapolated`.

    The index is kept. A row with a missing value stays in the table, with no score.
    """
    model = require_fit(fit).model
    data = model.rows.table if data is None else data
    require_columns(data, [*model.predictors, model.response])
    table = predictors_of(model, data)
    table[model.response] = data[model.response]
    complete = table.notna().all(axis=1).to_numpy()
    y = numbers(table[model.response][complete])

    def measure(rows: slice, mixture: Mixture) -> np.ndarray:
        logs = mixture.log_density(y[rows])
        top = np.nan_to_num(logs.max(axis=1), neginf=0)
        with np.errstate(divide="ignore"):
            log_density = top + np.log(np.exp(logs - top[:, None]).mean(axis=1))
        return np.column_stack([*mixture.tail_areas(y[rows]), log_density])

    results, outside = np.full((len(table), 3), np.nan), np.zeros(len(table), dtype=bool)
    if complete.any():
        results[complete] = gather(model, curve_draws(fit.draws), table[complete], measure)
        outside[complete] = extrapolated(fit, table[complete])
    below, above, log_density = results.T
    z = np.where(below < above, special.ndtri(below), -special.ndtri(above))
    centile = 100 * below / (below + above)
    return beside(
        table, {"centile": centile, "z": z, "log_density": log_density, "extrapolated": outside}
    )
