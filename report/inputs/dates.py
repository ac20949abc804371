"""Dates as people write them."""

import re
from datetime import UTC, datetime

LONGEST_DATE = 60
FIRST_YEAR_OF_1900S = 69  # as in POSIX
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:[T ,]+(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?)\s?(?P<half>[AP]M)?"
    r"\s?(?:Z|UTC|GMT|(?P<zone>[-+]\d\d(?::?\d\d)?))?)?"
)
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)\.?",
        r"(?P<day>\d\d?)\.(?P<month>\d\d|\d(?=\.\d{4}))\." + _YEAR,
        r"(?P<first>\d\d?)/(?P<second>\d\d?)/" + _YEAR,
        r"(?P<first>\d\d?)-(?P<second>\d\d?)-(?P<year>\d{4})",
        rf"{_DAY}[-/ ]?{_NAME}[-/ ,]*{_YEAR}",
        rf"{_NAME} (?:{_DAY},? )?(?P<year>\d{{4}})",
    )
]


def _parts(cell: str) -> dict[str, str]:
    for form in _FORMS:
        if found := form.fullmatch(cell):
            return {name: part for name, part in found.groupdict().items() if part}
    return {}


def is_date(cell: str) -> bool:
    return len(cell) < LONGEST_DATE and bool(_parts(cell))


def has_open_order(cell: str) -> bool:
    """Whether it is a date in a form that some write day first, and others month first."""
    return len(cell) < LONGEST_DATE and "first" in _parts(cell)


def parse_date(cell: str, day_first: bool) -> datetime | None:
    """The time, in UTC where a zone is given, or None where the calendar has no such time."""
    parts = {"day": "1", "hour": "0", "rest": ":00", "zone": "Z"} | _parts(cell)
    if "first" in parts:
        pair = parts["first"], parts["second"]
        parts["day"], parts["month"] = pair if day_first else pair[::-1]
    try:
        year, day, hour = int(parts["year"]), int(parts["day"]), int(parts["hour"])
        month = _MONTHS.index(parts["name"].lower()) + 1 if "name" in parts else int(parts["month"])
        if len(parts["year"]) == 2:
            year += 1900 if year >= FIRST_YEAR_OF_1900S else 2000
        if "half" in parts:
            hour = hour % 12 + (12 if parts["half"].upper() == "PM" else 0)
        written = f"{year:04}-{month:02}-{day:02}T{hour:02}{parts['rest']}{parts['zone']}"
        return datetime.fromisoformat(written).astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None
