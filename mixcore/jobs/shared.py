"""The one pool of a process that serves many people."""

from functools import cache

from joblib import cpu_count

import mixcore as mx
from mixcore.jobs.pool import Pool
from mixcore.startup import loading_libraries

_MOST_LONG_JOBS = 6
_SPARE_WORKERS = 2


def pool_size() -> int:
    """A worker per core for long jobs, and spare ones so that a slider is always answered."""
    return min(cpu_count(), _MOST_LONG_JOBS) + _SPARE_WORKERS


@cache
def shared_pool() -> Pool:
    return Pool(workers=pool_size(), long_places=pool_size() - _SPARE_WORKERS, warm=rehearse)


def rehearse() -> None:
    """Load, or on first use compile, the kernels that a default fit needs."""
    with loading_libraries():
        model = mx.Smoother("gag ~ age", mx.datasets.load("gagurine"))
    first = next(mx.run(model, draws=2, warmup=0, chains=1))
    mx.quantiles(first.fit, at=[1.0])
    mx.trend(first.fit, at=[1.0])
