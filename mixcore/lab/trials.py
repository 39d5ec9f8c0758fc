"""Many short fits, spread over threads or over whatever `joblib.parallel_config` names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from joblib.parallel import get_active_backend

from mixcore.models.smoother.model import Smoother
from mixcore.sampling.fit import Fit
from mixcore.sampling.runner import run
from mixcore.settings import whole_number

T = TypeVar("T")

DRAWS = 300
_CHAINS, _THIN = 2, 4
# Fewer leave Pareto smoothing no tail to fit.
_FEWEST_DRAWS = 50


@dataclass(frozen=True)
class Effort:
    """How every fit of an experiment is run. They share a seed, so order and place never matter."""

    draws: int
    seed: int

    def __post_init__(self) -> None:
        whole_number("draws", self.draws, least=_FEWEST_DRAWS)
        whole_number("seed", self.seed, least=0)

    def fit(self, model: Smoother) -> Fit:
        """The chains take turns, since it is the fits that run side by side."""
        # Dask's backend ignores n_jobs=1, and would send every chunk of sweeps back to the cluster.
        with parallel_config(backend="sequential"):
            draws, seed = self.draws, self.seed
            return last(
                run(model, draws=draws, warmup=draws, thin=_THIN, chains=_CHAINS, seed=seed)
            ).fit


def spread(function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> list[T]:
    """`function` on each tuple of arguments, in parallel."""
    parallel = Parallel(n_jobs=_workers(), prefer="threads", batch_size=1)
    return parallel(delayed(function)(*arguments) for arguments in calls)


def rounds(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """As many items at a time as there are workers. Between rounds nothing is left running."""
    done = 0
    while done < len(items):
        size = max(1, _workers())
        yield items[done : done + size]
        done += size


def last(steps: Iterable[T]) -> T:
    for step in steps:  # noqa: B007
        pass
    return step


def _workers() -> int:
    _, configured = get_active_backend(prefer="threads")
    return effective_n_jobs(configured or -1)
