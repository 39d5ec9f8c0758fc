"""What a smoother expects before it has seen the response."""

import numpy as np
import pandas as pd

from mixcore import limits
from mixcore.errors import SettingError
from mixcore.models.base import Model
from mixcore.models.smoother.model import Smoother
from mixcore.sampling.fit import ChainState, Fit
from mixcore.settings import whole_number


def require_smoother(model: Model) -> Smoother:
    if not isinstance(model, Smoother):
        raise SettingError(f"The lab works on a mixcore.Smoother, not a {type(model).__name__}.")
    return model


def sample_prior(model: Smoother, *, draws: int = 200, seed: int = 1) -> Fit:
    """Independent draws from the prior, as a fit that `trend`, `ellipses` and the rest take.

    `occupied` is the number of components that a table as large as the model's would use.
    """
    require_smoother(model)
    draws, seed = whole_number("draws", draws), whole_number("seed", seed, least=0)
    limits.refuse_past(limits.PRIOR_DRAWS, draws, "prior draws", "Ask for fewer.")
    rng = np.random.default_rng(seed)
    singles = [model.draw_prior(rng) for _ in range(draws)]
    drawn = {name: np.stack([one[name] for one in singles], axis=1) for name in singles[0]}
    for part, (_, y) in zip(model.split(drawn), model.columns.groups, strict=True):
        part["occupied"][:] = np.count_nonzero(rng.multinomial(len(y), part["weights"]), axis=-1)
    return Fit(model, drawn, (ChainState({}, {}),), seed, warmup=0, thin=1, sweeps=draws)


def occupancy(fit: Fit) -> pd.DataFrame:
    """The `share` of draws with each number of `occupied` components, groups taken together."""
    parts = require_smoother(fit.model).split(fit.draws)
    counts = np.concatenate([part["occupied"].ravel() for part in parts]).astype(int)
    occupied, times = np.unique(counts, return_counts=True)
    return pd.DataFrame({"occupied": occupied, "share": times / len(counts)})
