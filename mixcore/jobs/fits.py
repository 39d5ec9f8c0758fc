"""A fit as a job: its progress, and last of all its diagnosis."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mixcore.analysis.summary import Diagnosis, diagnose
from mixcore.sampling.fit import Fit
from mixcore.sampling.runner import Progress


@dataclass(frozen=True)
class FitReport:
    """A fit so far, the share of its planned sweeps that is done, and at the end its diagnosis."""

    fit: Fit
    done: float = 1.0
    diagnosis: Diagnosis | None = None


def reported(run: Callable[[], Iterator[Progress]]) -> Iterator[FitReport]:
    for step in run():
        yield FitReport(step.fit, step.fit.sweeps / step.planned)
    yield FitReport(step.fit, diagnosis=diagnose(step.fit))
