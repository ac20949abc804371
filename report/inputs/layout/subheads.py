"""Rows between a header and its data that describe the columns: units, ids, dates of release."""

import re
from collections.abc import Sequence

from report.inputs.grid import Row, is_value
from report.inputs.numbers import is_gap

# With one word where a number belongs, the row is more likely data with a slip in it.
LEAST_WORDS = 2
ROWS_SAMPLED = 10
_PLAIN_UNIT = r"[kMmµμnc]?(?:s|m|g|l|L|A|V|W|Wh|J|N|K|Pa|Hz|bar|mol)[23²³]?|h|min|sec|ppm|rpm|dB"
_UNIT = re.compile(
    rf"[(\[].*[)\]]|[%$€£]|(?:°|deg[ _]?[CF]?\b).*|(?:{_PLAIN_UNIT})(?:/.+)?|(?i:units?)"
)


def are_units(cells: Sequence[str]) -> bool:
    given = [cell for cell in cells if not is_gap(cell)]
    return 2 * sum(_UNIT.fullmatch(cell) is not None for cell in given) > len(given)


def count_subheads(rows: list[Row], gaps: Sequence[str]) -> int:
    """How many of the rows, which start under the header, come before the data."""
    middle = max(1, len(rows) // 2)
    if not (data := rows[middle : middle + ROWS_SAMPLED]):
        return 0
    key = next(at for at in range(len(data[0].cells)) if data[0].cell(at))
    is_keyed = all(_is_key(row.cell(key)) for row in data)

    def is_data(row: Row) -> bool:
        return _is_key(row.cell(key)) if is_keyed and row.cell(key) else row.has_values

    count = next((at for at in range(middle) if is_data(rows[at])), middle)
    key_at = key if is_keyed else None
    return count if any(_describes(row, data, key_at, gaps) for row in rows[:count]) else 0


def _describes(row: Row, data: list[Row], key_at: int | None, gaps: Sequence[str]) -> bool:
    """Whether the row has words where the data has numbers, and nothing that data would have."""

    def is_given(cell: str) -> bool:
        return not (cell in gaps or is_gap(cell))

    def holds_values(at: int) -> bool:
        cells = [other.cell(at) for other in data if is_given(other.cell(at))]
        return at == key_at or 2 * sum(map(is_value, cells)) > len(cells)

    words = [at for at in range(len(row.cells)) if is_given(row.cell(at))]
    misplaced = list(filter(holds_values, words))
    if row.has_values or not misplaced:
        return False
    names_no_subject = key_at is not None or misplaced == words
    return are_units(row.filled) or (names_no_subject and len(misplaced) >= LEAST_WORDS)


def _is_key(cell: str) -> bool:
    """A number, date or period, such as 1990 Q1, by which a row of data is known."""
    return is_value(cell) or cell[:1].isdecimal()
