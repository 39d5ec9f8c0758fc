"""The handle by which a job is watched and cancelled."""

import threading
import time
from enum import Enum, auto
from typing import Any

from mixcore.errors import MixcoreError


class JobFailed(MixcoreError):
    """A job ended for a reason that was not the user's doing."""


class Status(Enum):
    WAITING = auto()
    RUNNING = auto()
    DONE = auto()
    CANCELLED = auto()
    FAILED = auto()


class Job:
    """`latest` is the newest value that the job yielded. Nothing changes once it has ended."""

    def __init__(self) -> None:
        self.status = Status.WAITING
        self.latest: Any = None
        self.error: MixcoreError | None = None
        self._submitted = time.monotonic()
        self._changed = threading.Condition()

    @property
    def active(self) -> bool:
        return self.status in (Status.WAITING, Status.RUNNING)

    @property
    def age(self) -> float:
        """Seconds since it was submitted."""
        return time.monotonic() - self._submitted

    def cancel(self) -> None:
        self.update(status=Status.CANCELLED)

    def wait(self, timeout: float | None = None) -> bool:
        """Block until it ends; false if the time ran out first."""
        with self._changed:
            return self._changed.wait_for(lambda: not self.active, timeout)

    def wait_for_value(self, timeout: float | None = None) -> bool:
        """Block until it has a value or ends; false if the time ran out first."""
        with self._changed:
            return self._changed.wait_for(
                lambda: self.latest is not None or not self.active, timeout
            )

    def update(
        self, *, status: Status, latest: Any = None, error: MixcoreError | None = None
    ) -> None:
        """The pool's way to report on the job."""
        with self._changed:
            if self.active:
                if latest is not None:
                    self.latest = latest
                self.error = error
                self.status = status
                self._changed.notify_all()
