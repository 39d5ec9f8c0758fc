"""Checks on the numbers that users pass as options and priors."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from mixcore.errors import SettingError


def whole_number(name: str, value: Any, *, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise SettingError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def positive_number(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise SettingError(f"{name} must be a finite number above zero, not {value!r}.")
    return float(value)


def number_between(name: str, value: Any, low: float, high: float) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise SettingError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")
    return float(value)


def finite_array(name: str, value: Any) -> np.ndarray:
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise SettingError(f"{name} must hold numbers only, not {value!r}.") from None
    if not array.size or not np.isfinite(array).all():
        raise SettingError(f"{name} must hold one or more finite numbers, not {value!r}.")
    return array


def probabilities(name: str, value: Any) -> np.ndarray:
    array = finite_array(name, value).ravel()
    if ((array <= 0) | (array >= 1)).any():
        raise SettingError(
            f"{name} must lie strictly between 0 and 1 (write 0.975 for 97.5%), not {value!r}."
        )
    return array
