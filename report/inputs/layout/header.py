"""Which rows name the columns, among titles, units and data."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from report.inputs.dates import is_date
from report.inputs.grid import Grid, Row, is_comment, is_value, quoted, span
from report.inputs.layout.headings import headings, is_over_groups
from report.inputs.layout.subheads import are_units, count_subheads
from report.inputs.layout.titles import (
    MOST_PHRASES,
    find_first_row,
    is_title,
    rows_below,
    usual_width,
    words_over_values,
)
from report.inputs.numbers import is_number
from report.inputs.options import Options, option, refusal

ROWS_SEARCHED = 200


@dataclass(frozen=True)
class Head:
    """The header's rows, if any, and the position of the first row of data in the grid."""

    rows: Sequence[Row]
    data_start: int


def find_header(name: str, grid: Grid, options: Options) -> Head:
    head = _guess(name, grid, options) if options.header is None else _named(name, grid, options)
    if options.first_row:
        earlier = sum(row.number < options.first_row for row in grid.rows)
        if head.rows and head.rows[-1].number >= options.first_row:
            raise refusal(f"{name}: first_row must come after the header, {span(head.rows)}.")
        return Head(head.rows, earlier)
    return _past_subheads(name, grid, head, options) if head.rows else head


def _named(name: str, grid: Grid, options: Options) -> Head:
    numbers = options.header or ()
    positions = {row.number: at for at, row in enumerate(grid.rows) if row.number in numbers}
    for number in numbers:
        if number not in positions:
            raise refusal(f"{name}: the option header names row {number}, which holds nothing.")
    rows = [grid.rows[at] for at in positions.values()]
    return Head(rows, max(positions.values(), default=-1) + 1)


def _guess(name: str, grid: Grid, options: Options) -> Head:
    start = next((at for at, row in enumerate(grid.rows) if not is_comment(row.filled[0])), 0)
    start = max(start - 1, 0)  # the last comment may be the header
    rows = grid.rows[start : start + ROWS_SEARCHED]
    first = find_first_row(rows)
    row, below = rows[first], rows_below(rows, first)
    if _is_header(row, below, options):
        at = first
    elif _is_numbered(row, below):
        at = first
        if is_number(row.cell(0)):
            _doubt(name, f"took {span([row])} as the header", [row])
    elif first and _heads_every_column(rows[first - 1], row):
        at = first - 1
    else:
        _mention_no_header(name, rows[:first], row, options)
        return Head([], start + first)
    top, last = _with_groups(rows, at, grid)
    _mention_rows_above(name, rows[:top], rows[top : last + 1], rows_below(rows, last))
    return Head(rows[top : last + 1], start + last + 1)


def _is_header(row: Row, below: list[Row], options: Options) -> bool:
    return not row.has_values or words_over_values(row, below, options.gaps) > 0


def _is_numbered(row: Row, below: list[Row]) -> bool:
    """Whether the columns are named 0, 1, 2, as pandas names them, or by years or days."""

    def has_periods(row: Row) -> bool:
        return sum(is_date(c) or bool(re.fullmatch(r"(19|20)\d\d", c)) for c in row.filled) > 1

    if row.cells == ("0",):  # among decimals, pandas would have written a zero as 0.0
        return all("." in other.cell(0) for other in below)
    is_counted = row.filled == [str(at) for at in range(len(row.filled))]
    return is_counted or (has_periods(row) and not any(map(has_periods, below)))


def _heads_every_column(above: Row, data: Row) -> bool:
    """NumPy writes its header as a comment, and pandas leaves the index's headings empty."""
    return len(above.cells) == len(data.cells) and bool(above.cell(len(above.cells) - 1))


def _with_groups(rows: list[Row], at: int, grid: Grid) -> tuple[int, int]:
    """The header, widened to the adjacent rows that put its columns into groups."""
    top = last = at

    def are_joined(upper: int) -> bool:
        is_adjacent = rows[upper].number + 1 == rows[upper + 1].number
        return is_adjacent and is_over_groups(rows[upper], rows[upper + 1], grid.merges)

    def divides_groups(row: Row) -> bool:
        return not row.has_values and words_over_values(row, rows_below(rows, last + 1)) > 1

    while last + 2 < len(rows) and divides_groups(rows[last + 1]) and are_joined(last):
        last += 1
    while top > 0 and are_joined(top - 1):
        top -= 1
    return top, last


def _mention_no_header(name: str, above: list[Row], first: Row, options: Options) -> None:
    is_bare_list = len(first.filled) == 1 and first.filled != ["0"] and not above
    if is_bare_list or options.first_row:
        return
    guess, confirm = f"took {span([first])} as data", option("header", False)
    if above:
        guess += f", and left out {span(above)}"
        confirm += f" and {option('first_row', first.number)}"
    advice = f"Confirm it with {confirm}, or give the header's row."
    warnings.warn(f"{name} seems to have no header: {guess}. {advice}", stacklevel=2)


def _mention_rows_above(name: str, above: list[Row], header: list[Row], data: list[Row]) -> None:
    """Titles go without saying, but not rows that may be data or the real header."""
    width = len(list(filter(None, headings(header, ()))))
    is_all_text = not any(row.has_values for row in data)

    def may_belong(row: Row) -> bool:
        is_data = len(row.filled) > 1 and all(map(is_value, row.filled))
        is_adjacent = row.number + 1 == header[0].number and not is_comment(row.filled[0])
        is_as_wide = len(row.cells if is_all_text else row.filled) >= width > 1
        return is_data or (is_adjacent and is_as_wide)

    wide = [row for row in above if not is_title(row, width)]
    if doubtful := wide if len(wide) > MOST_PHRASES else list(filter(may_belong, above)):
        guess = f"took {span(header)} as the header, and left out {span(doubtful)} above it"
        _doubt(name, guess, header)


def _past_subheads(name: str, grid: Grid, head: Head, options: Options) -> Head:
    below = grid.rows[head.data_start : head.data_start + ROWS_SEARCHED]
    count = count_subheads(below, options.gaps)
    skipped, header = below[:count], list(head.rows)
    if all(row.cells == header[-1].cells for row in skipped):
        return head
    if options.header is None and (names := _names_among([*header, *skipped], below)):
        header, skipped = [names], [row for row in skipped if row.number > names.number]
        _doubt(name, f"took {span(header)} as the header, and left out the rows above it", header)
    if skipped:
        warnings.warn(
            f"{name}: left out {span(skipped)}, under the header, as units or notes: "
            f"{quoted(', '.join(skipped[0].filled))}. Confirm it with "
            f"{option('first_row', below[count].number)}, or give an earlier row.",
            stacklevel=2,
        )
    return Head(header, head.data_start + count)


def _names_among(rows: list[Row], data: list[Row]) -> Row | None:
    """A list of properties, some of them numbers, may be followed by the columns' names."""
    properties = [at for at, row in enumerate(rows) if row.has_values]
    if not properties or properties[-1] + 1 == len(rows):
        return None
    row = rows[properties[-1] + 1]
    return row if len(row.filled) == usual_width(data) and not are_units(row.filled) else None


def _doubt(name: str, guess: str, header: list[Row]) -> None:
    confirm = option("header", tuple(row.number for row in header))
    warnings.warn(f"{name}: {guess}. Confirm it with {confirm}, or give another row.", stacklevel=2)
