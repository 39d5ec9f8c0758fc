"""Jobs for the pool's tests, apart from them so that a worker has little to import."""

import itertools
import os
import time


def count_until(gate, closed=None):
    try:
        for count in itertools.count():
            if gate.exists():
                break
            time.sleep(0.01)
            yield os.getpid(), count
    finally:
        if closed:
            closed.touch()
    yield "done"


def fail(error):
    yield "before"
    raise error


def process_id():
    yield os.getpid()


def grow():
    """Hold more memory, for longer, than loky allows before it suspects a leak."""
    held = b"x" * 400_000_000
    time.sleep(1.1)
    yield len(held)
    yield "done"
