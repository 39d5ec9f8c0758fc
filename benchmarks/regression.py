"""The regression mixture: effective draws against bmixlm, and a million rows."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

import mixcore as mx
from benchmarks.common import Result, cpu_seconds, r_seconds

# bmixlm is not packaged. It was found to yield this many effective draws of its slowest
# parameter in the time that bayesm's probit sampler takes for 6,000 sweeps of the same rows.
BMIXLM_DRAWS_PER_YARDSTICK = 85
_SWEEPS = 6_000
_FORMULAS, _GATE = ["y ~ a + b + c", "y ~ c + d + e"], "~ f + g"


def measure() -> list[Result]:
    # A process of its own, so that the peak is that of this work alone.
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        gigabytes = pool.submit(_peak_gigabytes, 1_000_000).result()
    small, large = _sweep_seconds(100_000), _sweep_seconds(1_000_000)
    return [
        _against_bmixlm(),
        Result(
            "Regression mixture, a million rows, through compare and score",
            f"{gigabytes:.2f} GB",
            "under 2 GB",
            gigabytes < 2,
        ),
        Result(
            "Regression mixture, a sweep of a million rows against 100,000",
            f"{large / small:.1f}x ({1e3 * large:.0f} ms and {1e3 * small:.1f} ms)",
            "at most 12x",
            large <= 12 * small,
        ),
    ]


def _against_bmixlm() -> Result:
    """The time covers everything: the formulas, the search for modes and the warm-up."""
    table = mx.datasets.load("vignette")

    def fit() -> mx.Fit:
        model = mx.RegressionMixture(_FORMULAS, table, gate=_GATE, prior=mx.FlatPrior())
        return mx.sample(model, warmup=250, draws=_SWEEPS - 250, chains=1, seed=1, progress=False)

    fitted = fit()
    rate = float(mx.summary(fitted)["ess"].min()) / cpu_seconds(fit)
    probit = table[["f", "g"]].assign(second=mx.membership(fitted)["component"] - 1)
    data, run = "list(y = d[, 3], X = cbind(1, d[, 1:2]))", f"list(R = {_SWEEPS}, nprint = 0)"
    call = f"rbprobitGibbs({data}, Mcmc = {run})"
    ratio = rate / (BMIXLM_DRAWS_PER_YARDSTICK / r_seconds(probit, call))
    return Result(
        "Regression mixture, effective draws per CPU second, slowest parameter",
        f"{ratio:.0f}x bmixlm ({rate:,.0f} a second)",
        "30x",
        ratio >= 30,
    )


def _long_model(rows: int) -> mx.RegressionMixture:
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.random((rows, 7)), columns=list("abcdefg"))
    first = rng.normal(0.5 * (x.b + x.c - x.a) - 0.4, 0.4)
    second = rng.normal(0.3 + 1.2 * x.d - 0.85 * x.e, 0.6)
    table = x.assign(y=np.where(rng.normal(x.f - x.g) > 0, second, first))
    return mx.RegressionMixture(_FORMULAS, table, gate=_GATE)


def _sweep_seconds(rows: int, sweeps: int = 48) -> float:
    fit = mx.sample(_long_model(rows), warmup=20, draws=1, chains=1, seed=1, progress=False)
    return cpu_seconds(lambda: mx.extend(fit, draws=sweeps, progress=False), repeats=2) / sweeps


def _peak_gigabytes(rows: int) -> float:
    """A short run: the analyses work in blocks, so more draws take more time but no more room."""
    model = _long_model(rows)
    fits = {
        name: mx.sample(each, warmup=10, draws=15, seed=1, progress=False)
        for name, each in {"full": model, "less": model.replace(gate="~ f")}.items()
    }
    mx.compare(fits)
    mx.score(fits["full"])
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e9
