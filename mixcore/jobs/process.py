"""What runs inside a worker process, which holds one job's iterator at a time."""

import io
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from joblib import parallel_config
from joblib.externals.loky import process_executor


@dataclass(frozen=True)
class Task:
    """A call, and the large objects that its values refer to but need not carry back."""

    call: Callable[[], Iterable[Any]]
    shared: Sequence[Any] = ()

    def pack(self, value: Any) -> bytes:
        _Packer(buffer := io.BytesIO(), self.shared).dump(value)
        return buffer.getvalue()

    def unpack(self, packed: bytes) -> Any:
        return _Unpacker(packed, self.shared).load()


class _Packer(pickle.Pickler):
    def __init__(self, buffer: io.BytesIO, shared: Sequence[Any]) -> None:
        super().__init__(buffer, pickle.HIGHEST_PROTOCOL)
        self._places = {id(item): place for place, item in enumerate(shared)}

    def persistent_id(self, item: Any) -> int | None:
        return self._places.get(id(item))


class _Unpacker(pickle.Unpickler):
    def __init__(self, packed: bytes, shared: Sequence[Any]) -> None:
        super().__init__(io.BytesIO(packed))
        self._shared = shared

    def persistent_load(self, place: int) -> Any:
        return self._shared[place]


@dataclass
class _Work:
    task: Task
    threads: int
    values: Iterator[Any]
    latest: Any = None


_held: list[_Work] = []


def settle_in(lifeline: Connection) -> None:
    """Exit when the other end of the pipe closes, as it does however the parent dies."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    # loky takes a process that grows by 300 MB for a leak, and would replace it in mid-job.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    # Ctrl-C reaches the whole process group; the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def prepare(warm: Callable[[], object] | None) -> int:
    if warm:
        warm()
    if sys.platform != "win32":
        os.nice(10)  # Drawing what is already known comes before refining it.
    return os.getpid()


def begin(task: Task, threads: int) -> None:
    def values() -> Iterator[Any]:
        yield from task.call()

    _held[:] = [_Work(task, threads, values())]


def step() -> bool:
    """Move to the next value; false if there is none."""
    (work,) = _held
    with parallel_config(backend="threading", n_jobs=work.threads):
        try:
            work.latest = next(work.values)
        except StopIteration:
            return False
    return True


def latest() -> bytes:
    (work,) = _held
    return work.task.pack(work.latest)


def end() -> None:
    _held.clear()
