"""The prior lab: a sweep against bayesm's single fit."""

from functools import partial

import mixcore as mx
from benchmarks.common import Result, bayesm_mixture_seconds, cpu_seconds, igg

_MOST_FITS = 10


def measure() -> list[Result]:
    truth = mx.lab.Scenario(shape="waves", rows=300)
    table, yardstick = truth.table(), bayesm_mixture_seconds(igg())
    textbook = mx.NormalWishart.for_data(table[["y", "x"]])
    results = []
    for name, prior, first in (
        ("default", None, "smoothness"),
        ("textbook", textbook, "scale_factor"),
    ):
        model = mx.Smoother("y ~ x", table, prior=prior)
        values = {first: mx.lab.hyperparameters(model)[first], "components": (5, 20)}
        seconds = cpu_seconds(partial(mx.lab.sweep, model, values, truth=truth), repeats=2)
        results.append(
            Result(
                f"Sweep of 12 settings on 300 rows, {name} prior",
                f"{seconds:.1f} s of CPU, {seconds / yardstick:.1f} times bayesm's IgG fit",
                f"at most {_MOST_FITS} times",
                seconds <= _MOST_FITS * yardstick,
            )
        )
    return results
