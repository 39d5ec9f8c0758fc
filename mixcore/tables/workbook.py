"""Read one sheet of a workbook as rows of cells."""

import io
import re
import zipfile
from functools import partial

import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum

from mixcore.errors import DataError, SettingError
from mixcore.tables.ambiguity import AmbiguousTable, quoted
from mixcore.tables.numbers import TWO_WAY
from mixcore.tables.rows import ROW_TYPE, Rows
from mixcore.tables.size import check_shape, check_unpacked

_TWO_WAY = re.compile(TWO_WAY)
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)([0-9]+)"')
# The reader holds every cell of a sheet's rectangle, empty or not.
_BYTES_PER_CELL = 32


def read_sheet(data: bytes, sheet: str | None) -> Rows:
    if data.startswith(b"PK"):
        _check_archive(data)
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
        chosen = _choose_sheet(workbook, sheet)
        check_shape(rows=chosen.height - 1, columns=chosen.width)
        cells = chosen.to_python(skip_empty_area=False)
    return Rows.from_lists(pa.array(([_as_text(cell) for cell in row] for row in cells), ROW_TYPE))


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as member:
                last = _LAST_CELL.search(member.read(4096))
            if last:
                width = sum((letter - 64) * 26**at for at, letter in enumerate(last[1][::-1]))
                check_unpacked(_BYTES_PER_CELL * width * int(last[2]))


def _choose_sheet(workbook: CalamineWorkbook, sheet: str | None) -> CalamineSheet:
    names = [each.name for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if sheet is not None:
        if sheet not in names:
            raise SettingError(
                f"The workbook has no sheet {sheet!r}. Choose from {', '.join(map(quoted, names))}."
            )
        return load(sheet)
    filled = [each for each in map(load, names) if each.height]
    if not filled:
        raise DataError("The workbook is empty. Choose one with column names and rows of data.")
    if len(filled) > 1:
        raise AmbiguousTable(
            f"The workbook has {len(filled)} sheets that are not empty.",
            "sheet",
            {each.name: each.name for each in filled},
        )
    return filled[0]


def _as_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps a stored 1.234 from ever being taken for a thousand-odd.
    return text + "0" if _TWO_WAY.fullmatch(text) else text
