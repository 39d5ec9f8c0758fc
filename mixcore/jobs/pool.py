"""A bounded set of workers, shared fairly between quick jobs and long ones."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any

from joblib import cpu_count

from mixcore.errors import MixcoreError
from mixcore.jobs import process
from mixcore.jobs.job import Job, JobFailed, Status
from mixcore.jobs.process import Task
from mixcore.jobs.worker import Worker

# Values are fetched less often as they grow, so that copying takes a fifth of the time at most.
_WORK_PER_COPY = 4
# Seconds between starting spare workers, which would otherwise slow the first page.
_HIRING_PAUSE = 5.0
_DIED = (
    "The worker process stopped unexpectedly, perhaps for lack of memory. "
    "Try again, with fewer rows, components or draws if it stops again."
)
_BROKE = "The job failed unexpectedly. The terminal that runs mixcore has the details."

_log = logging.getLogger(__name__)


class Pool:
    """Runs each job on a worker of its own, stepped from a thread.

    A job that outlasts `patience` seconds takes one of `long_places`. If none is free and a new
    job is waiting, it gives up its worker, keeps its latest value, and starts again when a place
    comes free. So long jobs cannot keep a new one from the remaining workers. Patience is shared
    out among the new jobs, so that in a rush each gets a first value before any is refined.
    """

    def __init__(
        self,
        *,
        workers: int,
        long_places: int,
        patience: float = 1.5,
        warm: Callable[[], object] | None = None,
    ) -> None:
        self._long_places, self._patience, self._warm = long_places, patience, warm
        self._changed = threading.Condition()
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._new: list[Job] = []
        self._deferred: list[Job] = []
        self._running: set[Job] = set()
        self._long: set[Job] = set()
        self._closed = False
        self.ready = threading.Event()
        _in_background(self._hire, workers)

    def submit(self, call: Callable[[], Iterable[Any]], *, shared: Sequence[Any] = ()) -> Job:
        """Start a job. Where its values refer to `shared` objects, those are not copied back."""
        job = Job()
        with self._changed:
            self._new.append(job)
            self._changed.notify_all()
        _in_background(self._drive, job, Task(call, shared))
        return job

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for job in [*self._new, *self._deferred, *self._running]:
                job.cancel()
            workers = list(self._workers)
        for worker in workers:
            worker.close()

    def _hire(self, count: int) -> None:
        # One by one: the first is ready sooner, and compiles for the rest.
        for hired in range(count):
            with self._changed:
                if hired:
                    self._changed.wait_for(self._short_of_workers, _HIRING_PAUSE)
                if self._closed:
                    return
                self._workers.add(worker := Worker())
            try:
                worker.call(process.prepare, self._warm)
            except Exception:  # The first job to meet the same fault reports it to its owner.
                if not self._closed:
                    _log.exception("A worker could not warm up")
            with self._changed:
                self._idle.insert(0, worker)
                self.ready.set()
                self._changed.notify_all()

    def _short_of_workers(self) -> bool:
        return self._closed or len(self._new) > len(self._idle)

    def _drive(self, job: Job, task: Task) -> None:
        queue, steps_shown = self._new, 0
        while worker := self._take_turn(job, queue):
            try:
                # A worker that died while idle is no reason to fail: take the next one.
                if worker.clear():
                    steps_shown = self._work(job, task, worker, steps_shown)
                    queue = self._deferred
            except MixcoreError as error:
                job.update(status=Status.FAILED, error=error.with_traceback(None))
            except (BrokenExecutor, MemoryError):
                job.update(status=Status.FAILED, error=JobFailed(_DIED))
            except Exception:
                if job.active:
                    _log.exception("A job failed")
                job.update(status=Status.FAILED, error=JobFailed(_BROKE))
            self._hand_back(job, worker, queue)

    def _take_turn(self, job: Job, queue: list[Job]) -> Worker | None:
        """Wait for a worker, or until the job is no longer wanted."""
        with self._changed:
            while job.active and not (self._idle and self._next_in_line() is job):
                self._changed.wait(0.25)
            queue.remove(job)
            self._changed.notify_all()
            if not job.active:
                return None
            self._running.add(job)
            if queue is self._deferred:
                self._long.add(job)
            return self._idle.pop()

    def _next_in_line(self) -> Job | None:
        deferred = self._deferred if len(self._long) < self._long_places else []
        return next((job for job in [*self._new, *deferred] if job.active), None)

    def _work(self, job: Job, task: Task, worker: Worker, steps_shown: int) -> int:
        """Step until the job ends or must give way. Returns how many steps its owner has seen."""

        def call(function: Callable[..., Any], *args: Any) -> Any:
            return worker.call(function, *args, wanted=lambda: job.active)

        job.update(status=Status.RUNNING)
        call(process.begin, task, self._threads_each())
        began = copy_due = time.monotonic()
        steps = 0
        while job.active:
            more = call(process.step)
            steps += 1
            now = time.monotonic()
            if job.active and (not more or (steps > steps_shown and now >= copy_due)):
                value = task.unpack(call(process.latest))
                job.update(status=Status.RUNNING if more else Status.DONE, latest=value)
                steps_shown = steps
                copy_due = now + (1 + _WORK_PER_COPY) * (time.monotonic() - now)
            if self._must_give_way(job, now - began):
                job.update(status=Status.WAITING)
                break
        return steps_shown

    def _threads_each(self) -> int:
        with self._changed:
            busy = sum(job.active for job in [*self._running, *self._new])
        return max(1, cpu_count() // max(1, busy))

    def _must_give_way(self, job: Job, seconds: float) -> bool:
        with self._changed:
            waiting = 0 if self._idle else sum(other.active for other in self._new)
            if seconds * max(waiting, 1) <= self._patience:
                return False
            if len(self._long) < self._long_places:
                self._long.add(job)
            return waiting > 0 and job not in self._long

    def _hand_back(self, job: Job, worker: Worker, queue: list[Job]) -> None:
        alive = worker.clear()
        with self._changed:
            self._running.discard(job)
            self._long.discard(job)
            queue.append(job)
            if alive:
                self._idle.append(worker)
            else:
                self._workers.discard(worker)
                _in_background(self._hire, 1)
            self._changed.notify_all()
        if not alive:
            worker.close()


def _in_background(function: Callable[..., None], *args: Any) -> None:
    threading.Thread(target=function, args=args, daemon=True).start()
