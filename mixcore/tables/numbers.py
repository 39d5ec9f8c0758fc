"""Turn columns of text into numbers, whichever decimal and thousands marks they use."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixcore.tables.ambiguity import AmbiguousTable, quoted
from mixcore.tables.cells import COMMA_NUMBER, GROUP_SPACE, PLAIN_NUMBER, POINT_NUMBER

# 1,234 and 1.234: a thousand-odd with one decimal mark, and one-and-a-bit with the other.
TWO_WAY = r"[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}"
_HUNDREDS = r"[0-9]{3}[.,]|^-?[0-9]{3,}$"
_SAMPLE_CELLS = 200


def to_numbers(cells: pd.Series) -> pd.Series | None:
    """The correctly rounded numbers, or None unless every cell is missing or a plain number."""
    text = pa.array(cells)
    if not cells.head(_SAMPLE_CELLS).dropna().str.fullmatch(PLAIN_NUMBER).all():
        return None
    try:
        numbers = pc.cast(text, pa.float64())
    except pa.ArrowInvalid:
        return None
    whole = not text.null_count and pc.all(pc.ascii_is_decimal(pc.ascii_ltrim(text, "-+"))).as_py()
    if whole and pc.max(pc.abs(numbers)).as_py() < 2**63:
        numbers = pc.cast(pc.ascii_ltrim(text, "+"), pa.int64())
    return pd.Series(numbers.to_numpy(zero_copy_only=False), index=cells.index, name=cells.name)


@dataclass(frozen=True)
class Marks:
    """Masks of the cells that need a decimal point, need a decimal comma, or suit both."""

    point: pd.Series
    comma: pd.Series
    two_way: pd.Series

    @property
    def shown(self) -> set[str]:
        """The decimal marks of which the column gives proof."""
        return {mark for mark, cells in ((".", self.point), (",", self.comma)) if cells.any()}


def _marks(cells: pd.Series) -> Marks | None:
    """None for a column that is not mostly numbers and limits."""
    point = cells.str.fullmatch(POINT_NUMBER)
    comma = cells.str.fullmatch(COMMA_NUMBER)
    if 2 * (point | comma).sum() < cells.count():
        return None
    return Marks(point & ~comma, comma & ~point, point & comma & cells.str.fullmatch(TWO_WAY))


def read_numbers(
    columns: list[pd.Series], notes: list[str], *, decimal: str | None, separator: str | None
) -> dict[str, pd.Series]:
    """The numeric columns as numbers, and the mostly numeric ones as text with decimal points."""
    read, marked = {}, []
    shown: set[str] = set()
    for cells in columns:
        numbers = to_numbers(cells)
        if numbers is not None and numbers.dtype.kind == "i":
            read[cells.name] = numbers
        elif numbers is not None and decimal != "," and _shows_point(cells):
            read[cells.name] = numbers
            shown.add(".")
        elif marks := _marks(cells):
            marked.append((cells, marks))
            shown |= marks.shown
    for cells, marks in marked:
        comma = marks.comma & (decimal != ".")
        if marks.two_way.any() and (decimal or _settle(cells, marks, shown, separator)) == ",":
            comma = comma | marks.two_way
        plain = _with_points(cells, comma, (marks.point | marks.two_way) & ~comma, notes)
        numbers = to_numbers(plain)
        read[cells.name] = plain if numbers is None else numbers
    return read


def _shows_point(cells: pd.Series) -> bool:
    sample = cells.head(_SAMPLE_CELLS)
    return bool((sample.str.contains(".", regex=False) & ~sample.str.fullmatch(TWO_WAY)).any())


def _settle(cells: pd.Series, marks: Marks, shown: set[str], separator: str | None) -> str:
    """The decimal mark of a column's two-way cells, from the column or else the whole file."""
    doubtful = cells[marks.two_way]
    with_comma = doubtful[doubtful.str.contains(",", regex=False)]
    # A workbook's stored numbers prove nothing about the marks in its typed text.
    own = marks.shown if separator or with_comma.empty else marks.shown - {"."}
    if len(own) == 1 and marks.shown == own:
        (mark,) = own
        # A lone 1,234 among values like 1.5 may be a slip, not a thousand-odd.
        if doubtful.str.contains(mark, regex=False).all() or cells.str.contains(_HUNDREDS).any():
            return mark
    if separator and not own and len(shown) == 1 and shown != {separator}:
        return next(iter(shown))
    points_only = with_comma.empty and "," not in shown and separator != ";"
    # Thousands points would leave the values below 1.000 as bare whole numbers.
    if points_only and (separator == "," or not cells.str.fullmatch("-?[0-9]{2,3}").any()):
        return "."
    example = doubtful if with_comma.empty else with_comma
    value = example.iloc[0]
    as_point, as_comma = value.replace(",", ""), value.replace(".", "").replace(",", ".")
    raise AmbiguousTable(
        f"Line {example.index[0]} has {quoted(value)} in column {quoted(cells.name)}, "
        f"which could be {as_point} or {as_comma}.",
        "decimal",
        {f"it means {as_point}": ".", f"it means {as_comma}": ","},
    )


def _with_points(
    cells: pd.Series, comma: pd.Series, point: pd.Series, notes: list[str]
) -> pd.Series:
    plain = cells
    if comma.any():
        plain = plain.mask(comma, cells.str.replace(".", "").str.replace(",", "."))
    if point.any():
        plain = plain.mask(point, cells.str.replace(",", ""))
    for changed, how in ((comma, "a decimal comma"), (point, "thousands commas")):
        if (differs := changed & (plain != cells)).any():
            before, after = cells[differs].iloc[0], plain[differs].iloc[0]
            notes.append(f"Read column {quoted(cells.name)} with {how}: {before} is {after}.")
    spaced = plain.str.contains(f"{GROUP_SPACE}|−")
    if spaced.any():
        tidy = plain.str.replace(GROUP_SPACE, "", regex=True).str.replace("−", "-")
        plain = plain.mask(spaced & plain.str.fullmatch(POINT_NUMBER), tidy)
    return plain
