"""From values as people record them (rounded, tied, mistyped) to values a density can describe."""

import numpy as np
from scipy import special

_GOLDEN = (5**0.5 - 1) / 2
# Even an exact function of x gets this much scatter, relative to its range.
_LEAST_SCATTER = 1e-5
_BLUR = 0.1
_WILD_RANGES, _FEWEST_TO_JUDGE = 5, 12


def tie_spreading(values: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each row, a number in (0, 1) that is spread evenly within every run of ties.

    It follows a golden-ratio sequence in the order of `other`, so it is unrelated to that column,
    cancels out locally, and depends on neither a seed nor the order of the rows.
    """
    spread = np.empty(len(values))
    spread[np.lexsort((other, values))] = (0.5 + _GOLDEN * np.arange(1, len(values) + 1)) % 1
    return spread


def rounding_step(y: np.ndarray) -> float:
    """The typical gap beside a tied value, or zero if ties are rare."""
    values, counts = np.unique(y, return_counts=True)
    if counts[counts > 1].sum() < 0.05 * len(y):
        return 0.0
    gaps = np.diff(values)
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    return float(np.median(nearest[counts > 1]))


def unrounded(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Each value moved within its rounding interval, so that no component can sit on a tie."""
    width = max(rounding_step(y), _LEAST_SCATTER * np.ptp(y))
    # A value recorded more finely than the rest must not be carried across zero.
    widths = np.where(y > 0, np.minimum(width, y), width) if y.min() >= 0 else width
    return y + widths * (tie_spreading(y, x) - 0.5)


def wild(y: np.ndarray) -> np.ndarray:
    """Which values lie so far outside the rest that only their side is believed."""
    low, high = _inner_range(y)
    if high == low or len(y) < _FEWEST_TO_JUDGE:
        return np.zeros(len(y), dtype=bool)
    reach = _WILD_RANGES * (high - low)
    # A long right tail is ordinary in positive data, so it must be wild on the log scale too.
    log_fence = high * (high / low) ** 0.5 if low > 0 else high
    return (y < low - reach) | (y > max(high + reach, log_fence))


def tamed(y: np.ndarray) -> np.ndarray:
    """Wild values brought in to just beyond the rest."""
    flagged = wild(y)
    low, high = y[~flagged].min(), y[~flagged].max()
    margin = (high - low) / 2
    return np.clip(y, low - margin, high + margin)


def _inner_range(y: np.ndarray) -> tuple[float, float]:
    outermost = 1 if len(y) < 50 else max(3, len(y) // 200)
    low, high = np.partition(y, [outermost, -1 - outermost])[[outermost, -1 - outermost]]
    return low, high


def normal_scores(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's ranks on the normal scale, with ties spread over the ranks that they share."""
    scores = np.empty(x.shape)
    ladder = special.ndtri((np.arange(len(x)) + 0.5) / len(x))
    for j, column in enumerate(x.T):
        scores[np.lexsort((tie_spreading(column, y), column)), j] = ladder
    if x.shape[1] == 1:
        return scores
    # Columns that share ranks, such as x and log x, would put rows on a line of infinite density.
    blur = np.random.default_rng(0).normal(0, _BLUR, x.shape)
    return (scores + blur) / np.hypot(1, _BLUR)
