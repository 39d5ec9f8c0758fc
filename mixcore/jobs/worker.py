"""One worker process, seen from its parent."""

import multiprocessing
import time
from collections.abc import Callable
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from mixcore.jobs import process
from mixcore.startup import ONE_THREAD_EACH

_GRACE_SECONDS = 5.0


class Worker:
    """A private executor of one process, so that its death harms no other job."""

    def __init__(self) -> None:
        self._watched, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(
            1, initializer=process.settle_in, initargs=(self._watched,), env=ONE_THREAD_EACH
        )
        self._executor.submit(int)  # which starts the process
        # With our copy of its end open, a process that died in mid-reply would be awaited for ever.
        self._executor._result_queue._writer.close()

    def call(
        self, function: Callable[..., Any], *args: Any, wanted: Callable[[], bool] = lambda: True
    ) -> Any:
        """Call in the process, which is stopped if it is still busy long after it was `wanted`."""
        future = self._executor.submit(function, *args)
        last_wanted = time.monotonic()
        while True:
            try:
                future.exception(timeout=0.25)
            except TimeoutError:
                if wanted():
                    last_wanted = time.monotonic()
                elif time.monotonic() - last_wanted > _GRACE_SECONDS:
                    self._lifeline.close()
            else:
                return future.result()

    def clear(self) -> bool:
        """Drop the job that it holds; false if the process is gone."""
        try:
            self.call(process.end)
        except RuntimeError:  # loky's errors for a broken and for a closed executor
            return False
        return True

    def close(self) -> None:
        self._lifeline.close()
        self._executor.shutdown()
        self._watched.close()
