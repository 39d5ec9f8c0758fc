"""How the dashboard's server and its workers start."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Chains take the cores, so linear algebra must not start threads of its own.
ONE_THREAD_EACH = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


@contextmanager
def loading_libraries() -> Iterator[None]:
    """What is made here lasts. Collecting garbage among it would add a third to the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
