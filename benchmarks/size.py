"""Large tables: convergence, the growth of a sweep's cost, and peak memory."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pandas as pd

import mixcore as mx
from benchmarks.common import Result, cpu_seconds

_SWEEPS = 20


def measure() -> list[Result]:
    # A process of its own, since peak memory is only known for a whole process.
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as fresh:
        return [_convergence(), *fresh.submit(_million_rows).result()]


def _table(rows: int) -> pd.DataFrame:
    return mx.lab.Scenario(shape="waves", noise="fanning", rows=rows, seed=0).table()


def _convergence() -> Result:
    began = time.perf_counter()
    found = mx.diagnose(mx.sample(mx.Smoother("y ~ x", _table(50_000)), seed=1, progress=False))
    measured = f"R-hat {found.rhat:.3f}, ESS {found.ess:.0f}, {time.perf_counter() - began:.0f} s"
    return Result("Default smoother on 50,000 rows", measured, "converges", found.converged)


def _models(table: pd.DataFrame) -> dict[str, mx.Smoother | mx.RegressionMixture]:
    return {
        "smoother": mx.Smoother("y ~ x", table),
        "regression": mx.RegressionMixture(["y ~ x", "y ~ 1"], table, gate="~ x"),
    }


def _sweep_seconds(fit: mx.Fit) -> float:
    return cpu_seconds(lambda: mx.extend(fit, draws=_SWEEPS, progress=False), repeats=2)


def _million_rows() -> list[Result]:
    seconds = []
    for rows in (100_000, 1_000_000):
        fits = {
            name: mx.sample(model, warmup=_SWEEPS, draws=_SWEEPS, chains=2, seed=1, progress=False)
            for name, model in _models(_table(rows)).items()
        }
        seconds.append({name: _sweep_seconds(fit) for name, fit in fits.items()})
    mx.compare(fits)
    for fit in fits.values():
        mx.score(fit)
    growth = {name: seconds[1][name] / seconds[0][name] for name in fits}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e6)
    return [
        Result(
            "Time per sweep, a million rows over 100,000",
            ", ".join(f"{name} {ratio:.1f}" for name, ratio in growth.items()),
            "12",
            max(growth.values()) <= 12,
        ),
        Result(
            "Peak memory: a million rows, both models, compare and score",
            f"{gigabytes:.2f} GB",
            "2 GB",
            gigabytes < 2,
        ),
    ]
