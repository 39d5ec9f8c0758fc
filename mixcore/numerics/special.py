"""Branch-free special functions. Unlike calls into libm, loops over these are vectorised."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx

from mixcore.numerics.compiler import inlined_kernel

INV_ROOT_TWO_PI = 1 / math.sqrt(2 * math.pi)
LOG2_E = 1 / math.log(2)
_MILLS_PIVOT = 4.0
_ROUNDER, _ROUNDER_SINGLE = 1.5 * 2.0**52 + 1023, np.float32(1.5 * 2.0**23 + 127)


def _interpolant(function: Any, degree: int, radius: float, kind: Any) -> tuple[Any, ...]:
    """Coefficients, highest power first, of a near-best polynomial on [-radius, radius]."""
    fit = Chebyshev.interpolate(function, degree, domain=[-radius, radius])
    return tuple(kind(value) for value in fit.convert(kind=Polynomial).coef[::-1])


def _scaled_mills_ratio(s: np.ndarray) -> np.ndarray:
    """(z + pivot) times Mills' ratio, nearly flat in s = (z - pivot) / (z + pivot)."""
    z = _MILLS_PIVOT * (1 + s) / (1 - s)
    return (z + _MILLS_PIVOT) * math.sqrt(math.pi / 2) * erfcx(z / math.sqrt(2))


_EXP2 = _interpolant(np.exp2, 8, 0.5, float)
_EXP2_SINGLE = _interpolant(np.exp2, 4, 0.5, np.float32)
_MILLS = _interpolant(_scaled_mills_ratio, 14, 1.0, float)


@intrinsic
def _polynomial(_typing: Any, coefficients: Any, x: Any) -> Any:
    """Horner's rule over a tuple, written out: the compiler leaves a long loop rolled up."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        total, *rest = cgutils.unpack_tuple(builder, arguments[0])
        for coefficient in rest:
            product = builder.fmul(total, arguments[1], flags=["contract"])
            total = builder.fadd(product, coefficient, flags=["contract"])
        return total

    return x(coefficients, x), generate


@intrinsic
def larger(_typing: Any, first: Any, second: Any) -> Any:
    """max, for a running maximum: the built-in becomes a masked store, ten times slower on AMD."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = arguments[0].type
        maximum = builder.module.declare_intrinsic(
            "llvm.maxnum", [kind], ir.FunctionType(kind, [kind, kind])
        )
        return builder.call(maximum, arguments, fastmath=["nnan", "nsz"])

    return first(first, second), generate


@inlined_kernel
def exp(x: float) -> float:
    """e^x to a relative 2e-12, held between 1e-290 and 1e290 so that it stays a normal number."""
    power = min(max(x * LOG2_E, -963.0), 963.0)
    # Adding this rounds to a whole number, and leaves its biased exponent in the lowest bits.
    shifted = power + _ROUNDER
    scale = np.int64(np.float64(shifted).view(np.int64) << 52).view(np.float64)
    return _polynomial(_EXP2, power - (shifted - _ROUNDER)) * scale


@inlined_kernel
def exp2_single(x: np.float32) -> np.float32:
    """2^x for x <= 0 in single precision, to a relative 4e-6 and no less than 2^-100."""
    power = max(x, np.float32(-100))
    shifted = power + _ROUNDER_SINGLE
    scale = np.int32(np.float32(shifted).view(np.int32) << 23).view(np.float32)
    return _polynomial(_EXP2_SINGLE, power - (shifted - _ROUNDER_SINGLE)) * scale


@inlined_kernel
def normal_density(z: float) -> float:
    return INV_ROOT_TWO_PI * exp(-0.5 * z * z)


@inlined_kernel
def mills_ratio(z: float) -> float:
    """The upper tail area over the density, for z >= 0, to a relative 1e-10."""
    inverse = 1 / (z + _MILLS_PIVOT)
    return _polynomial(_MILLS, (z - _MILLS_PIVOT) * inverse) * inverse


@inlined_kernel
def normal_cdf(z: float) -> float:
    """Accurate in relative terms far into the lower tail."""
    tail = normal_density(z) * mills_ratio(abs(z))
    return tail if z < 0 else 1 - tail
