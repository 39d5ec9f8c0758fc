import numpy as np
import pytest
from scipy import special

import mixcore as mx

TABLE = mx.lab.Scenario(rows=120).table()
PRIOR = mx.NormalWishart([1, 6], [[2, 0.5], [0.5, 1]], [[3, 1], [1, 5]], df=7)


def assert_mean(values, expected):
    """Independent draws along the first axis, to four standard errors."""
    error = values.std(axis=0) / np.sqrt(len(values))
    assert (abs(values.mean(axis=0) - expected) < 4 * error).all()


def test_textbook_components_have_the_priors_moments():
    model = mx.Smoother("y ~ x", TABLE, components=4, prior=PRIOR)
    draws = mx.lab.sample_prior(model, draws=2_000).draws
    means, roots = draws["means"].reshape(-1, 2), draws["roots"].reshape(-1, 2, 2)
    assert_mean(means, PRIOR.mean)
    centred = means - PRIOR.mean
    assert_mean(centred[:, :, None] * centred[:, None], np.linalg.inv(PRIOR.mean_precision))
    assert_mean(roots.swapaxes(1, 2) @ roots, PRIOR.df * np.linalg.inv(PRIOR.scale))


@pytest.mark.parametrize("prior", [PRIOR, mx.AdaptivePrior()], ids=["textbook", "adaptive"])
def test_finite_weights_and_occupancy_have_the_dirichlets_moments(prior):
    count, total, rows = 6, 3.0, len(TABLE)
    model = mx.Smoother("y ~ x", TABLE, components=count, weights=mx.Dirichlet(total), prior=prior)
    draws = mx.lab.sample_prior(model, draws=600).draws
    own, rest = total / count, total - total / count
    assert_mean(draws["weights"][0], 1 / count)
    assert_mean((draws["weights"][0] ** 2).sum(axis=1), (own + 1) / (total + 1))
    empty = np.exp(special.betaln(own, rest + rows) - special.betaln(own, rest))
    assert_mean(draws["occupied"][0], count * (1 - empty))


def test_a_process_occupies_as_many_components_as_the_chinese_restaurant():
    model = mx.Smoother("y ~ x", TABLE, weights=mx.DirichletProcess(1.5), prior=PRIOR)
    prior = mx.lab.sample_prior(model, draws=2_000)
    assert_mean(prior.draws["occupied"][0], (1.5 / (1.5 + np.arange(len(TABLE)))).sum())
    shares = mx.lab.occupancy(prior)
    assert shares["occupied"] @ shares["share"] == pytest.approx(prior.draws["occupied"].mean())


def test_a_stiffer_prior_draws_straighter_curves():
    def bending(smoothness):
        model = mx.Smoother("y ~ x", TABLE, prior=mx.AdaptivePrior(smoothness))
        trends = mx.lab.drawn_trends(mx.lab.sample_prior(model, draws=40))
        values = trends.pivot(index="x", columns="draw", values="value")
        return np.median(np.abs(np.diff(values, 2, axis=0)).sum(axis=0))

    assert bending(-0.5) > 10 * bending(0.5)


def test_each_group_is_occupied_by_its_own_rows():
    table = TABLE.assign(side=np.where(np.arange(len(TABLE)) < 6, "few", "many"))
    model = mx.Smoother("y ~ x", table, by="side", weights=mx.Dirichlet(100), prior=PRIOR)
    few, many = model.split(mx.lab.sample_prior(model, draws=50).draws)
    assert 1 <= few["occupied"].min() <= few["occupied"].max() <= 6 < many["occupied"].min()


def test_only_a_smoother_is_taken():
    with pytest.raises(mx.SettingError, match="Smoother"):
        mx.lab.sample_prior(mx.RegressionMixture(["y ~ x"], TABLE))
