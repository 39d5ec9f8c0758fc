"""The smoother's speed, beside bayesm's `rnmixGibbs` on the same rows."""

import numpy as np
import pandas as pd
from joblib import parallel_config

import mixcore as mx
from benchmarks.common import Result, bayesm_mixture_seconds, cpu_seconds, igg

_SWEEPS = 6_000


def measure() -> list[Result]:
    with parallel_config(n_jobs=1):
        return [*_on_igg(), *_on_many_rows()]


def _on_igg() -> list[Result]:
    table = igg()
    prior = mx.NormalWishart([4, 4], 0.1 * np.eye(2), 4 * np.eye(2), df=16)
    textbook = mx.Smoother("igg ~ age", table, components=20, weights=mx.Dirichlet(40), prior=prior)
    default = mx.Smoother("igg ~ age", table)

    def run(model: mx.Smoother) -> mx.Fit:
        return mx.sample(model, warmup=1_000, draws=_SWEEPS - 1_000, chains=1, seed=1)

    def analyse() -> None:
        fit = run(textbook)
        mx.trend(fit, np.linspace(0, 6, 1_001), level=0.8)
        mx.quantiles(fit, np.linspace(0, 6, 61), probs=[0.1, 0.25, 0.5, 0.75, 0.9])

    peer = bayesm_mixture_seconds(table)
    whole = cpu_seconds(analyse, repeats=5)
    return [
        _sweep("IgG, 20 components", cpu_seconds(lambda: run(textbook), repeats=5), peer, 25),
        _sweep("IgG, default prior", cpu_seconds(lambda: run(default)), peer, None),
        Result(
            "The whole IgG analysis, against bayesm's sampling alone",
            f"{whole / peer:.2f} ({whole:.2f} s against {peer:.2f} s)",
            "0.25",
            whole <= peer / 4,
        ),
    ]


def _on_many_rows() -> list[Result]:
    table, sweeps = _simulated(100_000), 200
    model = mx.Smoother("y ~ x", table, components=20, prior=mx.NormalWishart.for_data(table))
    ours = cpu_seconds(lambda: mx.sample(model, warmup=0, draws=sweeps, chains=1, seed=1))
    peer = bayesm_mixture_seconds(table, sweeps=sweeps, repeats=1)
    return [_sweep("100,000 rows, 20 components", ours, peer, 15, sweeps=sweeps)]


def _simulated(rows: int) -> pd.DataFrame:
    return mx.lab.Scenario(shape="waves", noise="fanning", rows=rows, seed=0).table()[["y", "x"]]


def _sweep(case: str, ours: float, peer: float, bar: int | None, sweeps: int = _SWEEPS) -> Result:
    measured = f"{peer / ours:.1f}x bayesm ({1e6 * ours / sweeps:,.1f} µs a sweep)"
    target = f"{bar}x" if bar else "none"
    return Result(f"Smoother sweep: {case}", measured, target, peer >= (bar or 0) * ours)
