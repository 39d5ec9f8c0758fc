"""The conditional mixture's kernels against SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from mixcore.mixture import Mixture
from mixcore.numerics.special import exp, exp2_single, normal_cdf
from mixcore.scales import BoxCox, SoftLog

PROBS = np.array([0.0001, 0.03, 0.5, 0.500001, 0.975])


def random_mixture(seed, *, gap=1.0):
    rng, shape = np.random.default_rng(seed), (3, 4, 70)
    weights = rng.dirichlet(np.full(4, 0.3), (3, 70)).swapaxes(1, 2).copy()
    return Mixture(weights, gap * rng.normal(size=shape), np.exp(1.5 * rng.normal(size=shape)))


def cdf(mixture, y):
    return (mixture.weights * special.ndtr((y - mixture.means) / mixture.sds)).sum(axis=1)


def test_special_functions_are_as_accurate_as_stated():
    z = np.linspace(-36, 8, 500)
    np.testing.assert_allclose([exp(v) for v in 18 * z], np.exp(18 * z), rtol=2e-12)
    np.testing.assert_allclose([normal_cdf(v) for v in z], special.ndtr(z), rtol=2e-10)
    powers = np.float32(z[z <= 0])
    np.testing.assert_allclose([exp2_single(v) for v in powers], np.exp2(powers), rtol=5e-6)


@given(st.integers(0, 2**32), st.sampled_from([0.0, 1.0, 1000.0]))
def test_quantiles_invert_the_cdf_and_never_cross(seed, gap):
    mixture = random_mixture(seed, gap=gap)
    pooled, by_draw = mixture.predictive_quantiles(PROBS)
    for j, prob in enumerate(PROBS):
        tolerance = 1e-5 * min(prob, 1 - prob)
        np.testing.assert_allclose(cdf(mixture, by_draw[:, [j]]), prob, atol=tolerance, rtol=0)
        average = cdf(mixture, pooled[:, j, None, None]).mean(axis=1)
        np.testing.assert_allclose(average, prob, atol=tolerance, rtol=0)
    assert (np.diff(pooled, axis=1) >= 0).all()
    assert (np.diff(by_draw, axis=1) >= 0).all()


def test_log_density_and_membership_survive_a_far_outlier():
    mixture, y = random_mixture(0), np.array([0.3, -40, 1e6])
    logs = np.log(mixture.weights) + stats.norm.logpdf(y[:, None, None], mixture.means, mixture.sds)
    np.testing.assert_allclose(mixture.log_density(y), special.logsumexp(logs, axis=1))
    np.testing.assert_allclose(mixture.responsibilities(y), special.softmax(logs, axis=1))


def test_tail_areas_are_accurate_in_both_tails():
    one = np.ones((2, 1, 1))
    below, above = Mixture(one, 0 * one, one).tail_areas(np.array([-12.0, 12.0]))
    np.testing.assert_allclose([below[0], above[1]], special.ndtr(-12), rtol=1e-9)


def test_mean_on_the_log_scale_is_lognormal():
    one = np.ones((1, 1, 1))
    mixture = Mixture(one, 0.3 * one, 0.8 * one, BoxCox(0, unit=2, ceiling=1e4))
    assert mixture.mean().item() == pytest.approx(2 * np.exp(0.3 + 0.8**2 / 2), rel=1e-5)


@pytest.mark.parametrize(
    "scale", [SoftLog(2), SoftLog(0.01, 0.5), *(BoxCox(p, 3, 20) for p in (-1, 0, 0.5, 2))]
)
def test_scales_invert_and_know_their_slopes(scale):
    y = np.geomspace(0.01, 500, 30)
    np.testing.assert_allclose(scale.inverse(scale.forward(y)), y, rtol=1e-9)
    slopes = (scale.forward(y * (1 + 1e-5)) - scale.forward(y * (1 - 1e-5))) / (2e-5 * y)
    np.testing.assert_allclose(np.exp(scale.log_slope(y)), slopes, rtol=1e-5)
