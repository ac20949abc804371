"""Dates as people write them."""

import re
from collections.abc import Iterator

import pandas as pd

_NUMERIC = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_WORDED = rf"\d\d?[-/ ]{_MONTH}[-/ ,]+\d\d(?:\d\d)?|{_MONTH} \d\d?,? \d{{4}}"
_TIME = r"[T ,]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AP]M|Z|UTC|[-+]\d\d:?\d\d)?"
_DATE = re.compile(rf"(?:{_NUMERIC}|\d\d\.\d\d\.\d\d|{_WORDED})(?:{_TIME})?", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]")


def is_date(cell: str) -> bool:
    return len(cell) < 50 and _DATE.fullmatch(cell) is not None


def orders(cells: list[str]) -> Iterator[bool]:
    """Each value of "the day comes first" that the cells allow and that would matter."""
    found = [match for cell in cells if (match := _DAY_AND_MONTH.match(cell))]
    pairs = [(int(match[1]), int(match[2])) for match in found]
    dotted = all("." in match[0] for match in found)  # nobody writes month.day.year
    if pairs and all(second <= 12 for _, second in pairs):
        yield True
        if dotted or all(first == second for first, second in pairs):
            return
    if all(first <= 12 for first, _ in pairs):
        yield False


def parse_dates(cells: list[str], day_first: bool) -> pd.DatetimeIndex:
    """Times in UTC where a zone is given, and NaT for a day that does not exist."""
    if day_first:
        cells = [
            f"{match[2]}/{match[1]}/{cell[match.end() :]}"
            if (match := _DAY_AND_MONTH.match(cell))
            else cell
            for cell in cells
        ]
    times = pd.to_datetime(cells, format="mixed", utc=True, errors="coerce")
    return times.tz_localize(None).as_unit("us")
