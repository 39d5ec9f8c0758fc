"""Linear algebra on one thread, since the number of threads changes its last bits.

A chain that starts a bit apart ends far apart, so a seed would not give the same draws in the
dashboard's workers as in a notebook.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import scipy.linalg  # noqa: F401 (its own BLAS must be loaded to be found)
from threadpoolctl import ThreadpoolController

_lock, _limit = threading.Lock(), ExitStack()
_callers = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so it is lifted only when the last caller leaves."""
    global _callers
    with _lock:
        if not _callers:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
