"""The limits of size that apply to a file."""

from mixcore import limits


def check_file(n_bytes: int) -> None:
    remedy = "Keep only the rows and columns that you need."
    limits.refuse_past(limits.FILE_MEGABYTES, n_bytes / 1e6, "megabytes of file", remedy)


def check_unpacked(n_bytes: int) -> None:
    remedy = "Save only the rows and columns that you need in a new file."
    limits.refuse_past(limits.UNPACKED_MEGABYTES, n_bytes / 1e6, "unpacked megabytes", remedy)


def check_shape(*, rows: int = 0, columns: int = 0) -> None:
    limits.refuse_past(limits.ROWS, rows, "rows", "Use a random sample of the rows.")
    limits.refuse_past(limits.COLUMNS, columns, "columns", "Keep only the columns that you need.")
    check_unpacked(8 * rows * columns)
