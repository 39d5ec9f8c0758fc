"""A formula's design together with the orthonormal coordinates in which it is sampled."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg

from mixcore.errors import DataError, FormulaError
from mixcore.formulas import Design
from mixcore.rows import listed

# A column is aliased if the earlier ones leave less than this share of its variation, or no
# more than the rounding error of its values.
_ALIASED = 1e-9
_ROUNDING = 16 * np.finfo(float).eps
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Block:
    """Over the fitted rows, (X - centres) @ rotation has orthogonal columns of mean square one.

    `triangle` is the inverse of `rotation`.
    """

    design: Design
    centres: np.ndarray
    rotation: np.ndarray
    triangle: np.ndarray

    def __len__(self) -> int:
        return len(self.centres)

    @property
    def to_coefficients(self) -> np.ndarray:
        """The matrix from orthonormal coordinates to the design's own coefficients."""
        matrix = self.rotation.copy()
        matrix[0] -= self.centres @ self.rotation
        return matrix

    def coordinates(self, coefficients: np.ndarray) -> np.ndarray:
        """Undo `to_coefficients` for draws shaped (draw, coefficient)."""
        centred = coefficients.copy()
        centred[:, 0] += coefficients @ self.centres
        return centred @ self.triangle.T

    def orthonormal(self, table: pd.DataFrame) -> np.ndarray:
        """The design in these coordinates, as (column, row)."""
        columns = self.design.columns(table)
        columns -= self.centres[:, None]
        return self.rotation.T @ columns


def orthonormalise(design: Design, table: pd.DataFrame) -> Block:
    """Refuses a design whose coefficients the rows cannot tell apart."""
    if len(table) <= len(design.names):
        raise DataError(
            f"The formula '{design.formula}' has {len(design.names)} coefficients, and only "
            f"{len(table)} rows are complete. Use fewer terms or more rows."
        )
    columns = design.columns(table)
    sizes = np.sqrt(np.einsum("ji,ji->j", columns, columns) / len(table))
    centres = np.zeros(len(columns))
    if design.formula.intercept:
        centres[1:] = columns[1:].mean(axis=1)
    triangle = np.empty((0, len(columns)))
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = (columns[:, start : start + _ROWS_AT_ONCE].T - centres) / np.sqrt(len(table))
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, rows]), mode="r"))
    if not np.isfinite(sizes).all():
        raise DataError(f"The terms of '{design.formula}' are too large. Rescale their columns.")
    least = np.maximum(_ALIASED * np.linalg.norm(triangle, axis=0), _ROUNDING * sizes)
    aliased = np.abs(np.diag(triangle)) <= least
    if aliased.any():
        raise FormulaError(_describe_alias(design, triangle, int(aliased.argmax())))
    triangle *= np.sign(np.diag(triangle))[:, None]
    return Block(design, centres, linalg.lapack.dtrtri(triangle)[0], triangle)


def _describe_alias(design: Design, triangle: np.ndarray, j: int) -> str:
    lengths = np.linalg.norm(triangle, axis=0)
    parts = np.abs(linalg.solve_triangular(triangle[:j, :j], triangle[:j, j])) * lengths[:j]
    partners = [design.names[m] for m in np.flatnonzero(parts > 1e-6 * lengths[j])]
    cause = f"it follows exactly from {listed(partners)}" if partners else "it never varies"
    return (
        f"In '{design.formula}', the term '{design.names[j]}' is aliased: in these rows {cause}, "
        "so its coefficient cannot be estimated. Remove a term, merge sparse levels, or centre a "
        "predictor that lies far from zero."
    )
