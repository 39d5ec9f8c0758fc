"""A sheet or text file as rows of text cells, before anything is known of its layout."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

ROW_TYPE = pa.large_list(pa.large_string())


@dataclass(frozen=True)
class Rows:
    """Rows of unequal widths, with their trimmed cells end to end in one array."""

    cells: pa.Array
    widths: np.ndarray
    lines: np.ndarray

    @classmethod
    def from_lists(cls, lists: pa.Array) -> "Rows":
        cells = pc.utf8_trim_whitespace(lists.flatten())
        return cls(cells, pc.list_value_length(lists).to_numpy(), np.arange(1, len(lists) + 1))

    @classmethod
    def joined(cls, parts: list["Rows"]) -> "Rows":
        cells = pa.concat_arrays([part.cells for part in parts])
        widths = np.concatenate([part.widths for part in parts])
        return cls(cells, widths, np.arange(1, len(widths) + 1))

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def extents(self) -> np.ndarray:
        """Each row's width without the empty cells at its end: zero for a blank row."""
        empty = pc.equal(self.cells, "").to_numpy(zero_copy_only=False)
        extents = self.widths.copy()
        padded = np.flatnonzero(extents)
        while padded.size:
            padded = padded[empty[self.starts[padded] + extents[padded] - 1]]
            extents[padded] -= 1
            padded = padded[extents[padded] > 0]
        return extents

    def row(self, index: int) -> list[str]:
        return self.cells.slice(self.starts[index], self.widths[index]).to_pylist()

    def text(self, index: int) -> str:
        return ", ".join(filter(None, self.row(index)))

    def column(self, position: int, indices: np.ndarray) -> pd.Series:
        """One cell from each of the rows `indices`, labelled by line; empty past a row's end."""
        places = pa.array(self.starts[indices] + position, mask=self.widths[indices] <= position)
        cells = self.cells.take(places).fill_null("")
        return pd.Series(pd.array(cells, dtype="str"), index=self.lines[indices])
