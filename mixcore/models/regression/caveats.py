"""What a reader of the coefficients must know, and the curves would not tell them."""

from collections.abc import Iterator

import numpy as np

from mixcore.models.base import Arrays, Parameters
from mixcore.models.regression.draws import typical_weights
from mixcore.models.regression.layout import Layout
from mixcore.models.regression.priors import FlatPrior, WeakPrior

_DOUBTFUL_LABELS = 0.1
_RIVAL_SHARE = 0.02
# In SDs, between the means of two chains: an R-hat of about 1.05.
_CHAIN_GAP, _FEWEST_DRAWS = 0.8, 50
# A gate whose probit moves this far over one SD of its predictors is all but a step.
_STEEP = 4.0
_DRAWS_CHECKED, _ROWS_CHECKED = 200, 2_000


def caveats(
    layout: Layout, prior: WeakPrior | FlatPrior, draws: Arrays, doubtful: float
) -> Iterator[str]:
    """Sentences on relabelled draws shaped (draw, ...)."""
    step = -(-len(draws["sigma"]) // _DRAWS_CHECKED)
    some = {name: values[::step] for name, values in draws.items()}
    yield from _component_caveats(layout, prior, some)
    if doubtful > _DOUBTFUL_LABELS:
        yield (
            f"The labels stay ambiguous in {doubtful:.0%} of the draws: components with the same "
            "formula overlap, so their separate coefficients are not to be trusted. Curves and "
            "predictions are unaffected. Try fewer components, or different formulas."
        )
    rivals = [f"{share:.0%}" for share in rival_shares(draws).values()]
    if len(rivals) > 1:
        yield (
            f"The data support {len(rivals)} different ways to share out the rows "
            f"({', '.join(rivals)} of the draws). Predictions allow for each, but coefficients "
            "blend them unless read one solution at a time (mixcore.solutions)."
        )
    yield from _gate_caveats(layout, prior, some)


def disagreement(parameters: Parameters) -> Iterator[str]:
    """Convergence is judged on curves, which can agree while coefficients do not."""
    values = np.array(list(parameters.values()))
    if values.shape[2] < _FEWEST_DRAWS:
        return
    gaps = np.ptp(values.mean(axis=2), axis=1) / (values.std(axis=2).mean(axis=1) + 1e-300)
    if gaps.max() > _CHAIN_GAP:
        block, term = list(parameters)[gaps.argmax()]
        yield (
            f"The chains disagree about some coefficients, most of all '{term}' in {block}, by "
            f"{gaps.max():.1f} SDs. Draw more before reading them, or simplify the model."
        )


def rival_shares(draws: Arrays) -> dict[int, float]:
    """The share of the draws at each mode that holds more than a trace of them, largest first."""
    shares = np.bincount(draws["solution"].ravel()) / draws["solution"].size
    return {int(m): float(shares[m]) for m in np.argsort(-shares) if shares[m] >= _RIVAL_SHARE}


def _component_caveats(
    layout: Layout, prior: WeakPrior | FlatPrior, draws: Arrays
) -> Iterator[str]:
    counts = len(layout.rows) * np.median(typical_weights(layout, draws, _ROWS_CHECKED), axis=0)
    sigmas = np.median(draws["sigma"], axis=0)
    values, repeats = np.unique(layout.y, return_counts=True)
    for k, (block, count, sigma) in enumerate(zip(layout.components, counts, sigmas, strict=True)):
        if count < len(block) + 2:
            yield (
                f"Component {k + 1} is all but empty, with about {count:.0f} of the rows, so its "
                "estimates mostly repeat the prior. Try fewer components."
            )
        elif isinstance(prior, FlatPrior) and prior.rate > 0.2 * count * sigma**2 / 2:
            yield (
                f"In these units the flat prior's rate of {prior.rate:g} inflates the sigma of "
                f"component {k + 1}. Lower the rate, or use the default prior, which has no units."
            )
        elif repeats.max() > count / 2 and sigma < np.diff(values).min() / 4:
            yield (
                f"Component {k + 1} sits on tied values of '{layout.response}'. Its sigma reflects "
                "rounding, and comparisons by WAIC or LOO will flatter this fit."
            )


def _gate_caveats(layout: Layout, prior: WeakPrior | FlatPrior, draws: Arrays) -> Iterator[str]:
    if layout.gate is None:
        return
    first_slope = int(layout.gate.design.formula.intercept)
    sticks = (layout.gate.coordinates(stick) for stick in draws["gate"].swapaxes(0, 1))
    if any(np.linalg.norm(np.median(stick[:, first_slope:], axis=0)) > _STEEP for stick in sticks):
        consequence = (
            "Under the flat prior its coefficients drift without meaning: use the default prior."
            if isinstance(prior, FlatPrior)
            else "Where it switches is well estimated, but how sharply depends on the prior."
        )
        yield f"The gate separates the components almost completely. {consequence}"
