"""Dense linear algebra for small matrices, in place: a call into LAPACK would cost more."""

import math

import numpy as np

from mixcore.numerics.compiler import inlined_kernel


@inlined_kernel
def cholesky(matrix: np.ndarray, bandwidth: int) -> float:
    """Overwrite the lower triangle with its factor L, and return log det L.

    Entries more than `bandwidth` below the diagonal are taken to be zero. The result is NaN if
    the matrix is not positive definite.
    """
    log_determinant, product = 0.0, 1.0
    for i in range(len(matrix)):
        first = max(0, i - bandwidth)
        for j in range(first, i + 1):
            total = matrix[i, j]
            for m in range(first, j):
                total -= matrix[i, m] * matrix[j, m]
            matrix[i, j] = total / matrix[j, j] if j < i else math.sqrt(total)
        product *= matrix[i, i]
        if not 1e-100 < product < 1e100:
            log_determinant, product = log_determinant + math.log(product), 1.0
    return log_determinant + math.log(product)


@inlined_kernel
def solve_lower(factor: np.ndarray, vector: np.ndarray, bandwidth: int) -> None:
    """Overwrite `vector` with L⁻¹ vector."""
    for i in range(vector.size):
        total = vector[i]
        for m in range(max(0, i - bandwidth), i):
            total -= factor[i, m] * vector[m]
        vector[i] = total / factor[i, i]


@inlined_kernel
def solve_upper(factor: np.ndarray, vector: np.ndarray, bandwidth: int) -> None:
    """Overwrite `vector` with L⁻ᵀ vector."""
    for i in range(vector.size - 1, -1, -1):
        total = vector[i]
        for m in range(i + 1, min(vector.size, i + bandwidth + 1)):
            total -= factor[m, i] * vector[m]
        vector[i] = total / factor[i, i]


@inlined_kernel
def draw_normal(precision: np.ndarray, shift: np.ndarray, rng: np.random.Generator) -> None:
    """Overwrite `shift` with a draw from N(P⁻¹ shift, P⁻¹), and P with its Cholesky factor."""
    size = shift.size
    cholesky(precision, size)
    solve_lower(precision, shift, size)
    for i in range(size):
        shift[i] += rng.standard_normal()
    solve_upper(precision, shift, size)
