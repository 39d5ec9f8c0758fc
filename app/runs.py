"""A page's background work, and which settings its result belongs to."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from mixcore.jobs import Job, shared_pool


@dataclass(frozen=True)
class Result:
    value: Any
    settings: Any


class Run:
    """One job at a time. The last result outlives its job, until a newer job has one."""

    def __init__(self) -> None:
        self.job: Job | None = None
        self.settings: object = None
        self._earlier: Result | None = None

    @property
    def active(self) -> bool:
        return self.job is not None and self.job.active

    @property
    def result(self) -> Result | None:
        latest = self.job and self.job.latest
        return self._earlier if latest is None else Result(latest, self.settings)

    def start(
        self, settings: object, call: Callable[[], Iterable[Any]], *, shared: Sequence[Any] = ()
    ) -> Job:
        """Replace the job. `settings` is whatever defines the work, comparable with `==`."""
        self.cancel()
        self._earlier = self.result
        self.job, self.settings = shared_pool().submit(call, shared=shared), settings
        return self.job

    def adopt(self, settings: object, value: Any) -> None:
        """Take a result that was made elsewhere."""
        self.cancel()
        self.job, self.settings, self._earlier = None, settings, Result(value, settings)

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()
