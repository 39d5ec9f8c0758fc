"""Find the line of column names among titles, units and data."""

from dataclasses import dataclass
from statistics import mode

from mixcore.tables.ambiguity import AmbiguousTable, quoted
from mixcore.tables.cells import is_value, is_word
from mixcore.tables.rows import Rows

SAMPLE_ROWS = 120


@dataclass(frozen=True)
class Pattern:
    """What a typical row of data looks like."""

    width: int
    used: frozenset[int]
    valued: frozenset[int]

    @classmethod
    def of(cls, sample: list[list[str]]) -> "Pattern":
        filled = [row for row in sample if any(row)]
        data = [row for row in filled if any(map(is_value, row))]
        if len(data) < min(3, len(filled) / 3):
            # A year in a title or a note does not make it the typical row.
            data = filled
        width = mode(len(row) for row in reversed(data))
        columns = list(zip(*(row for row in data if len(row) == width), strict=True))
        return cls(
            width,
            frozenset(at for at, cells in enumerate(columns) if any(cells)),
            frozenset(
                at
                for at, cells in enumerate(columns)
                if sum(map(is_value, cells)) > sum(map(is_word, cells))
            ),
        )

    def has_values(self, row: list[str]) -> bool:
        return any(is_value(cell) for at, cell in enumerate(row) if at in self.valued)

    def has_labels(self, row: list[str]) -> bool:
        """Whether words stand where the data hold numbers or dates."""
        if not self.valued or (len(row) == self.width - 1 and all(map(is_word, row))):
            return any(row)
        return any(is_word(cell) for at, cell in enumerate(row) if at in self.valued)

    def cover(self, row: list[str]) -> int:
        """How many columns a row fills, the first apart: that holds a title, or has no name."""
        counted = self.used - {min(self.used)} or self.used
        return sum(bool(cell) for at, cell in enumerate(row) if at in counted)


def header_candidates(sample: list[list[str]]) -> list[int]:
    """The rows that could name the columns: none if the data start without names."""
    pattern = Pattern.of(sample)
    labelled = [at for at, row in enumerate(sample) if pattern.has_labels(row)]
    first_data = _first_data(sample, pattern)
    above = [at for at in labelled if at < first_data]
    fullest = max((pattern.cover(sample[at]) for at in above), default=0)
    # A lone cell is a title, unless the table is so narrow that it may be R's short header.
    if not above or (fullest == 0 and len(pattern.used) > 2):
        return []
    full = [at for at in above if pattern.cover(sample[at]) == fullest]
    if not pattern.valued:
        return full[:1]
    wordy = [at for at in labelled if not any(map(is_value, sample[at]))]
    first = next((at for at in full if at in wordy), full[0])
    rivals = [
        at
        for at in wordy
        if at > first
        and (at < first_data or (not any(sample[at - 1]) and sample[at] != sample[first]))
        and pattern.cover(sample[at]) >= (1 if at < first_data else max(fullest, 1))
        and any(pattern.has_values(row) for row in sample[at + 1 :])
    ]
    if len(pattern.used) == 1 and rivals and rivals[-1] < first_data:
        return [rivals[-1]] if not any(sample[rivals[-1] - 1]) else [first, *rivals]
    return [first, *rivals]


def _first_data(sample: list[list[str]], pattern: Pattern) -> int:
    for at, row in enumerate(sample):
        spread = len(row) >= pattern.width and 2 * sum(map(bool, row)) > len(pattern.used)
        if spread and pattern.has_values(row) and not pattern.has_labels(row):
            return at
    return len(sample)


def find_header(rows: Rows, sample: list[list[str]]) -> int:
    """The index of the row of names, given the first rows."""
    candidates = header_candidates(sample)
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        at = _first_data(sample, Pattern.of(sample)) % len(sample)
        line = int(rows.lines[at])
        raise AmbiguousTable(
            f"Line {line} ({quoted(rows.text(at))}) looks like data, not column names.",
            "header_line",
            {"the columns have no names": 0, f"line {line} holds the names": line},
        )
    lines = [int(rows.lines[at]) for at in candidates]
    choices: dict[str, int | tuple[int, ...]] = {f"line {n} holds the names": n for n in lines}
    if candidates[1] == candidates[0] + 1:
        choices = {f"join lines {lines[0]} and {lines[1]}": tuple(lines[:2]), **choices}
    first, second = (quoted(rows.text(at)) for at in candidates[:2])
    raise AmbiguousTable(
        f"Both line {lines[0]} ({first}) and line {lines[1]} ({second}) could name the columns.",
        "header_line",
        choices,
    )
