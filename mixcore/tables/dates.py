"""Turn a column of text into dates."""

import pandas as pd

from mixcore.errors import DataError
from mixcore.tables.ambiguity import AmbiguousTable, quoted
from mixcore.tables.cells import NAMED_MONTH_DATE, YEAR_FIRST_DATE, YEAR_LAST_DATE, ZONE

_YEAR_LAST_PARTS = r"^([0-9]+)[-/.]([0-9]+)[-/.]([0-9]+),?"


def read_dates(cells: pd.Series, notes: list[str], *, day_first: bool | None) -> pd.Series | None:
    """The column as dates, or None unless every cell is missing or a date."""
    # Each spelling is parsed once, and keeps the line on which it first appears.
    distinct = cells.dropna().drop_duplicates()
    year_last = distinct.str.fullmatch(YEAR_LAST_DATE)
    dated = year_last | distinct.str.fullmatch(f"(?:{YEAR_FIRST_DATE}|{NAMED_MONTH_DATE})")
    if 2 * dated.sum() <= len(distinct):
        return None
    dates = _parse(distinct[dated & ~year_last])
    if dated.all() and year_last.any():
        dates = pd.concat([dates, _parse_year_last(distinct[year_last], notes, day_first)])
    dates = dates.reindex(distinct.index)
    if dates.isna().any():
        bad = distinct[dates.isna() if dated.all() else ~dated]
        notes.append(
            f"Column {quoted(cells.name)} stays text: {quoted(bad.iloc[0])} on line "
            f"{bad.index[0]} is not a date."
        )
        return None
    if distinct.str.contains(f":[0-9.]+{ZONE}$").any():
        notes.append(f"The times in column {quoted(cells.name)} are converted to UTC.")
    return cells.map(dates.set_axis(distinct))


def _parse(text: pd.Series) -> pd.Series:
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    # The general parser is slow, and would swap an impossible month with the day.
    others = text[dates.isna() & ~text.str.match("[0-9]{4}[-/.](?:1[3-9]|[2-9][0-9])")]
    dates[others.index] = pd.to_datetime(
        others, format="mixed", errors="coerce", utc=True
    ).dt.as_unit("us")
    return dates.dt.tz_localize(None)


def _reordered(text: pd.Series, *, day_first: bool) -> pd.Series:
    """Dates that end in their year, rewritten to start with it."""
    order = r"\3-\2-\1" if day_first else r"\3-\1-\2"
    text = text.str.replace(_YEAR_LAST_PARTS, order, regex=True)
    text = text.str.replace(r"^(69|[7-9][0-9])-", r"19\1-", regex=True)
    return text.str.replace(r"^([0-9]{2})-", r"20\1-", regex=True)


def _parse_year_last(text: pd.Series, notes: list[str], day_first: bool | None) -> pd.Series:
    column = quoted(text.name)
    if day_first is None:
        day_first = _find_order(text)
    dates = _parse(_reordered(text, day_first=day_first))
    if dates.notna().all():
        notes.append(
            f"Read column {column} with the {'day' if day_first else 'month'} first: "
            f"{text.iloc[0]} is {dates.iloc[0]:%d %B %Y}."
        )
        if not text.str.contains("[0-9]{4}").all():
            notes.append(f"Two-digit years in column {column} are taken to lie in 1969 to 2068.")
    return dates


def _find_order(text: pd.Series) -> bool:
    """Whether the day comes first, which only a day past the twelfth can show."""
    past_twelve = "(?:1[3-9]|[23][0-9])[-/.]"
    day_leads = text[text.str.match(past_twelve)]
    month_leads = text[text.str.match(f"[0-9]+[-/.]{past_twelve}")]
    if day_leads.empty != month_leads.empty:
        return month_leads.empty
    if not day_leads.empty:
        raise DataError(
            f"Column {quoted(text.name)} has the day first on line {day_leads.index[0]} "
            f"({day_leads.iloc[0]}) and the month first on line {month_leads.index[0]} "
            f"({month_leads.iloc[0]}). Write its dates in one order, such as 2024-01-31."
        )
    differs = _reordered(text, day_first=True) != _reordered(text, day_first=False)
    line = differs.idxmax()
    raise AmbiguousTable(
        f"Line {line} has {quoted(text[line])} in column {quoted(text.name)}, and no date there "
        "shows whether the day or the month comes first.",
        "day_first",
        {"day first": True, "month first": False},
    )
