"""Which row names the columns, among titles, notes and data."""

import re
import warnings

from report.inputs.dates import is_date
from report.inputs.grid import Row
from report.inputs.numbers import is_gap, is_number

ROWS_SEARCHED = 200


def find_header(name: str, numbered: list[tuple[int, Row]]) -> tuple[int, Row]:
    """How many rows come before the data, and the header, which is empty if there is none."""
    numbers = [number for number, _ in numbered[:ROWS_SEARCHED]]
    rows: list[Row] = [[cell.strip() for cell in row] for _, row in numbered[:ROWS_SEARCHED]]
    first = _first_row(rows, numbers)
    row, below = rows[first], rows[first + 1 : first + 6]
    if not _has_values(row) or _words_over_values(row, below):
        return first + 1, row
    if _is_numbered(row, below):
        if is_number(row[0]):
            warnings.warn(f"{name}: took row {numbers[first]} as the header.", stacklevel=2)
        return first + 1, row
    # NumPy writes its header as a comment, and pandas leaves the index's headings empty.
    above = rows[first - 1] if first else []
    if len(above) == len(row) and above[-1]:
        return first, [re.sub(r"^# (?!of )", "", above[0]), *above[1:]]
    warnings.warn(f"{name} seems to have no header: row {numbers[first]} is data.", stacklevel=2)
    return first, []


def filled(row: Row) -> Row:
    return [cell.strip() for cell in row if cell.strip()]


def _first_row(rows: list[Row], numbers: list[int]) -> int:
    """The table's first row, be it header or data."""
    counts = [len(filled(row)) for row in rows]
    usual = sorted(counts[len(counts) // 2 :])[len(counts) * 3 // 8]
    first, *rest = [at for at, row in enumerate(rows) if not _is_title(row, usual)] or [0]
    for at in rest:
        if _has_values(rows[at]):
            break
        # A title may hold separators too. It gives way to a row that is more like a header.
        words = _words_over_values(rows[at], rows[at + 1 : at + 6])
        set_apart = counts[at] > counts[first] or numbers[at] > numbers[at - 1] + 1
        is_phrase = " " in filled(rows[first])[0] or _has_values(rows[first])
        is_phrase = is_phrase and words == counts[at] == usual <= 3
        if (words and set_apart) or is_phrase or len(rows[first]) < counts[at] == usual:
            first = at
    return first


def _is_title(row: Row, usual: int) -> bool:
    cells = filled(row)
    is_label = cells[0].endswith(":") and not cells[-1].endswith(":")
    is_narrow = len(cells) <= usual / 2 and not (len(row) == 2 and not row[0])
    return is_label or is_narrow or re.match(r"# (?!of )", cells[0]) is not None


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _has_values(row: Row) -> bool:
    return any(map(_is_value, row))


def _words_over_values(row: Row, below: list[Row]) -> int:
    values = {at for other in below for at, cell in enumerate(other) if _is_value(cell)}
    return sum(at in values and not (is_gap(c) or _is_value(c)) for at, c in enumerate(row))


def _is_numbered(row: Row, below: list[Row]) -> bool:
    """Whether the columns are named 0, 1, 2, as pandas names them, or by years or days."""

    def periods(cells: Row) -> int:
        return sum(is_date(c) or re.fullmatch(r"(19|20)\d\d", c) is not None for c in cells)

    counted = filled(row) == [str(at) for at in range(len(filled(row)))]
    return counted or (periods(row) > 1 and not any(periods(other) > 1 for other in below))
