"""A quick robust location-scale fit. It chooses the response's scale and starts the chains."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from mixcore.models.smoother.recorded import rounding_step
from mixcore.models.smoother.splines import Splines
from mixcore.scales import Identity, Scale, SoftLog

_MOST_ROWS = 3_000
_LOG_ROUGHNESS = np.arange(-6.0, 30.0)
_TAIL_DF = 8
# Minus E log(|z| + 0.1), for a standard normal z.
_LOG_OFFSET = 0.38
_KNEES = 5
# Each step towards the logarithm must earn this much log likelihood.
_KNEE_PRICE = 1.0


@dataclass(frozen=True, eq=False)
class PilotFit:
    trend: np.ndarray
    spread: np.ndarray
    trend_roughness: float
    spread_roughness: float
    log_evidence: float


class _PenalisedSpline:
    """Weighted least squares on a spline basis, with roughness by marginal likelihood."""

    def __init__(self, splines: Splines, x: np.ndarray) -> None:
        self.basis = splines.matrix(x, straight_beyond=False)
        prior = splines.prior(level_sd=1, slope_sd=1, roughness_sd=1, zone_scale=1)
        bends = [
            (prior.contrasts(term) * np.exp(-0.5 * prior.base[term])[:, None])[:-2]
            for term in range(x.shape[1])
        ]
        self._penalty = linalg.block_diag(*(bend.T @ bend for bend in bends))
        self._terms = x.shape[1]

    def fit(self, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float, float]:
        """Coefficients, log roughness and degrees of freedom."""
        unit = weights.mean()
        weighted = self.basis.T * (weights / unit)
        gram = weighted @ self.basis
        balance = np.trace(gram) / np.trace(self._penalty)
        both = gram + balance * self._penalty
        both[np.diag_indices_from(both)] *= 1 + 1e-9
        shares, directions = linalg.eigh(gram, both, check_finite=False)
        shares = np.clip(shares, 1e-12, 1 - 1e-12)
        projections = directions.T @ (weighted @ y)
        penalties = np.exp(-_LOG_ROUGHNESS)[:, None] / balance * (1 - shares)
        precisions = shares + penalties
        squares = (weights / unit) @ y**2 - (projections**2 / precisions).sum(axis=1)
        squares = np.maximum(squares, 1e-13 * (weights / unit) @ y**2)
        best = np.argmin(len(y) * np.log(squares) + np.log(precisions / penalties).sum(axis=1))
        coefficients = directions @ (projections / precisions[best])
        freedom = (shares / precisions[best]).sum()
        return coefficients.reshape(self._terms, -1), float(_LOG_ROUGHNESS[best]), float(freedom)


class Pilot:
    """Pilot fits of any response to one set of rows, thinned if there are many."""

    def __init__(self, x: np.ndarray, y: np.ndarray, trend: Splines, spread: Splines) -> None:
        order = np.lexsort((y, x[:, 0]))
        self._rows = order[np.linspace(0, len(y) - 1, min(len(y), _MOST_ROWS)).astype(int)]
        self._trend, self._spread = (_PenalisedSpline(s, x[self._rows]) for s in (trend, spread))
        self._y = y[self._rows]

    def fit(self, scale: Scale) -> PilotFit:
        z = scale.forward(self._y)
        centre, width = np.median(z), z.std()
        z = (z - centre) / width
        residuals, sds = z, np.ones(len(z))
        for _ in range(3):
            weights = 1 / (_TAIL_DF * sds**2 + residuals**2)
            trend, trend_roughness, trend_df = self._trend.fit(z, weights)
            residuals = z - self._trend.basis @ trend.ravel()
            cushion = 0.1 * np.minimum(sds, np.abs(residuals).mean()) + 1e-7
            logs = np.log(np.abs(residuals) + cushion) + _LOG_OFFSET
            spread, spread_roughness, spread_df = self._spread.fit(logs, np.ones(len(z)))
            sds = np.exp(self._spread.basis @ spread.ravel())
        misfit = 0.5 * (_TAIL_DF + 1) * np.log1p((residuals / sds) ** 2 / _TAIL_DF)
        log_likelihood = (scale.log_slope(self._y) - np.log(sds * width) - misfit).sum()
        trend, terms = trend * width, len(trend)
        return PilotFit(
            trend + centre / terms,
            spread + np.log(width) / terms,
            trend_roughness,
            spread_roughness,
            float(log_likelihood - trend_df - spread_df),
        )


def choose_scale(recorded: np.ndarray, y: np.ndarray, pilots: list[Pilot]) -> Scale:
    """The data's own scale if a response is negative; if not, the soft log that fits best."""
    if recorded.min() < 0:
        return Identity()
    offset = max(rounding_step(recorded) / 2, -y.min()) * 1.01 if recorded.min() == 0 else 0.0
    low, high = np.quantile(y + offset, [0.05, 0.95])
    # From as good as linear to, with a knee beyond every value, as good as logarithmic.
    knees = [*np.geomspace(low / 4, high, _KNEES - 1), 3 * (y.max() + offset)]
    scales = [SoftLog(float(knee), float(offset)) for knee in knees]
    evidence = [sum(pilot.fit(scale).log_evidence for pilot in pilots) for scale in scales]
    return scales[np.argmax(evidence - _KNEE_PRICE * np.arange(_KNEES))]
