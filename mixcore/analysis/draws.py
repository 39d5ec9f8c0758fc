"""The draws, for other software."""

import numpy as np
import pandas as pd

from mixcore.sampling.convergence import watched_curves
from mixcore.sampling.fit import Fit


def draws_table(fit: Fit, *, raw: bool = False) -> pd.DataFrame:
    """One row per draw: chain, draw, sweep, the parameters of `summary` and the watched curves.

    With `raw`, the columns are instead the elements of `fit.draws`, such as "means[2,0]". Those
    of one component change meaning whenever the sampler swaps labels.
    """
    numbers = np.tile(np.arange(1, fit.kept + 1), fit.chains)
    counters = {
        "chain": np.repeat(np.arange(1, fit.chains + 1), fit.kept),
        "draw": numbers,
        "sweep": fit.warmup + fit.thin * numbers,
    }
    quantities = _elements(fit) if raw else _label_free(fit)
    return pd.DataFrame(counters | {name: values.ravel() for name, values in quantities.items()})


def for_arviz(fit: Fit) -> dict[str, dict[str, np.ndarray]]:
    """The quantities of `draws_table`, each (chain, draw), as `arviz.from_dict` takes them."""
    # A slash would be read as a path, both by netCDF and in an .npz file.
    return {"posterior": {name.replace("/", "|"): v for name, v in _label_free(fit).items()}}


def _label_free(fit: Fit) -> dict[str, np.ndarray]:
    parameters = fit.model.parameters(fit.model.relabel(fit.draws)[0])
    named = {f"{block}: {term}": values for (block, term), values in parameters.items()}
    return named | watched_curves(fit)


def _elements(fit: Fit) -> dict[str, np.ndarray]:
    return {
        name + (f"[{','.join(map(str, place))}]" if place else ""): values[..., *place]
        for name, values in fit.draws.items()
        for place in np.ndindex(values.shape[2:])
    }
