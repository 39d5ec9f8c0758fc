"""The one way kernels are compiled and cached."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.extending import is_jitted
from platformdirs import user_cache_path

_CACHE = Path(numba.config.CACHE_DIR or user_cache_path("mixcore"))
_fingerprints: dict[str, str] = {}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile with strict arithmetic, apart from fused multiply-adds."""
    return _compile(function, {"contract"})


def summing_kernel(function: Callable[..., Any]) -> Any:
    """Compile with sums free to be reordered, which lets a reduction be vectorised."""
    return _compile(function, {"contract", "reassoc", "nsz"})


def inlined_kernel(function: Callable[..., Any]) -> Any:
    """Compile into each calling kernel: a loop that makes a call cannot be vectorised."""
    return _compile(function, {"contract"}, inline=True)


def _compile(function: Callable[..., Any], fastmath: set[str], *, inline: bool = False) -> Any:
    # numba picks the cache folder at decoration, so other libraries keep their own.
    outer, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE / _fingerprint(function))
    try:
        return numba.njit(
            function,
            cache=True,
            nogil=True,
            error_model="numpy",
            fastmath=fastmath,
            forceinline=inline,
            no_cfunc_wrapper=True,
        )
    finally:
        numba.config.CACHE_DIR = outer


def _fingerprint(function: Callable[..., Any]) -> str:
    """Hash a kernel's module and those it takes kernels from: numba misses edits to the latter."""
    module = function.__module__
    if module not in _fingerprints:
        callees = {value.__module__ for value in function.__globals__.values() if is_jitted(value)}
        digest = hashlib.sha256(Path(inspect.getfile(function)).read_bytes())
        for callee in sorted(callees):
            digest.update(_fingerprints[callee].encode())
        _fingerprints[module] = digest.hexdigest()[:16]
    return _fingerprints[module]
