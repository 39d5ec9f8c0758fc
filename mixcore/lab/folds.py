"""Cross-validation for the rows whose leave-one-out score cannot be had by importance sampling."""

from dataclasses import replace

import numpy as np

from mixcore.analysis.scoring import score
from mixcore.errors import DataError
from mixcore.lab.trials import Effort
from mixcore.models.smoother.model import Smoother
from mixcore.rows import numbers

_MOST_FOLDS = 5


def folds(model: Smoother, flagged: np.ndarray) -> list[np.ndarray]:
    """The flagged rows' positions, dealt out along x so that neighbours are not held out together.

    Every other row stays in every fit, so with few flagged rows this is exact leave-one-out.
    """
    positions = np.flatnonzero(flagged)
    x = numbers(model.rows.table[model.predictors[0]].iloc[positions])
    ordered = positions[np.argsort(x, kind="stable")]
    return [ordered[first::_MOST_FOLDS] for first in range(min(_MOST_FOLDS, len(ordered)))]


def held_out_scores(model: Smoother, fold: np.ndarray, effort: Effort) -> np.ndarray:
    """log p(y | x) of the rows at those positions, from a fit to the others."""
    table = model.rows.table
    try:
        # Unlike `model.replace`, this keeps the learned scale and knots, as PSIS-LOO does.
        rest = replace(model, data=table.iloc[np.delete(np.arange(len(table)), fold)])
    except DataError as error:
        raise DataError(f"There are too few rows to hold some out for scoring. {error}") from None
    return score(effort.fit(rest), table.iloc[fold])["log_density"].to_numpy()
