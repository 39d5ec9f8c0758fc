"""What a cell of text can be. The patterns suit both Python's and Arrow's regular expressions."""

import re

MISSING = ("", ".", "NA", "N/A", "n/a", "N/a", "n.a.", "#N/A", "NaN", "nan", "NULL", "null", "<NA>")

LIMIT_SIGN = r"(?:[<>]=?|[≤≥]) *"
GROUP_SPACE = "[ '’\u00a0\u202f\u2009]"
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
PLAIN_NUMBER = rf"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}|[iI]nf(?:inity)?)"


def _written_number(decimal: str, thousands: str) -> str:
    # Groups of two digits are the Indian lakh and crore.
    groups = rf"(?:(?:{thousands}[0-9]{{2}})*(?:{thousands}[0-9]{{3}})+)"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{groups}|(?:{GROUP_SPACE}[0-9]{{3}})+))"
    digits = rf"(?:{whole}(?:{decimal}[0-9]*)?|{decimal}[0-9]+)"
    return rf"(?:{LIMIT_SIGN})?[-+−]?(?:{digits}{_EXPONENT}|[iI]nf(?:inity)?)"


POINT_NUMBER = _written_number(r"\.", ",")
COMMA_NUMBER = _written_number(",", r"\.")

TIME = r"(?:(?:T|,? +)[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?: ?[AaPp][Mm])?)?"
ZONE = r"(?:Z| ?UTC| ?[-+][0-9]{2}:?[0-9]{2})"
YEAR_FIRST_DATE = (
    rf"[0-9]{{4}}(?:[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}{TIME}{ZONE}?|-(?:0[1-9]|1[0-2]))"
)
YEAR_LAST_DATE = (
    r"(?:[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}"
    rf"|[0-9]{{2}}[-.][0-9]{{2}}[-.][0-9]{{2}}){TIME}"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
NAMED_MONTH_DATE = (
    rf"(?:[0-9]{{1,2}}[- ]?{_MONTH}[- ]?(?:[0-9]{{2}}){{1,2}}"
    rf"|{_MONTH} (?:[0-9]{{1,2}},? )?[0-9]{{4}}){TIME}"
)

_VALUE = re.compile(
    "|".join([POINT_NUMBER, COMMA_NUMBER, YEAR_FIRST_DATE, YEAR_LAST_DATE, NAMED_MONTH_DATE])
)


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a limit such as <0.5, or a date."""
    return _VALUE.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return cell not in MISSING and not is_value(cell)
