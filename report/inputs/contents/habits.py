"""The decimal mark and the order of day and month, as a whole file shows them."""

import re

from report.inputs.contents.columns import Column
from report.inputs.conventions import Conventions
from report.inputs.dates import has_open_order, parse_date
from report.inputs.numbers import MARKS, Mark

POINT_CURRENCIES = ("$", "£")
_ORDER_IN_A_HEADING = re.compile(r"(?i)(?P<day_first>dd[-/]mm[-/]yy)|mm[-/]dd[-/]yy")


def decimal_marks(
    columns: list[Column], named: Mark | None, separator: str | None, like: Conventions
) -> set[Mark]:
    """The marks that the file allows for cells such as 1,234, which either mark can read."""
    if named:
        return {named}
    if seen := {mark for column in columns for mark, _ in column.votes.most_common(1)}:
        return seen
    if like.marks and like.separator == separator:
        return set(like.marks)
    numeric = (column for column in columns if len(column.spellings) == len(column.counts))
    cells = (item for column in numeric for item in column.spellings.items())
    is_usual = all(_point_is_usual(shape, found["."].unit, separator) for shape, found in cells)
    # A file that another program saved may have other habits, so a like file only raises doubt.
    return {".", *like.marks} if is_usual else set(MARKS)


def shows_a_mark(columns: list[Column]) -> bool:
    return any(re.search("[.,]", shape) for column in columns for shape in column.spellings)


def _point_is_usual(shape: str, unit: str, separator: str | None) -> bool:
    """With no evidence, habit settles 1.234 and $1,234, but not 1.234 € or semicolons."""
    if "," in shape:
        return separator == "," or (separator != ";" and unit in POINT_CURRENCIES)
    return "." not in shape or (separator != ";" and unit in ("", "%", *POINT_CURRENCIES))


def day_order(columns: list[Column], named: bool | None, like: Conventions) -> bool | None:
    """Whether the day comes first. Where the columns disagree, each has to speak for itself."""
    if named is not None:
        return named
    orders = {order for column in columns if (order := _order_shown(column)) is not None}
    if not orders:
        return like.day_first
    return orders.pop() if len(orders) == 1 else None


def _order_shown(column: Column) -> bool | None:
    if not column.counts or not all(map(has_open_order, column.counts)):
        return None
    for cell in dict.fromkeys(column.cells):
        if has_open_order(cell):
            possible = [order for order in (True, False) if parse_date(cell, order)]
            if len(possible) == 1:
                return possible[0]
    found = _ORDER_IN_A_HEADING.search(column.name)
    return bool(found["day_first"]) if found else None
