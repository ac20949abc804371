"""Where the titles end and the table begins."""

from collections.abc import Sequence

from report.inputs.grid import Row, is_comment, is_value
from report.inputs.layout.subheads import are_units
from report.inputs.numbers import is_gap

ROWS_COMPARED = 5
# A title that holds a comma or two splits into no more cells than this.
MOST_CELLS_IN_A_PHRASE = 3
# More rows than this, each as wide as the table, are no titles.
MOST_PHRASES = 3


def find_first_row(rows: list[Row]) -> int:
    """The table's first row, be it header or data."""
    width = usual_width(rows)
    first, *rest = [at for at, row in enumerate(rows) if not is_title(row, width)] or [0]
    for at in rest:
        if rows[at].has_values:
            break
        if _is_better_header(rows, at, rows[first], width, is_early=at in rest[:MOST_PHRASES]):
            first = at
    return first


def usual_width(rows: list[Row]) -> int:
    """The upper quartile of the later rows' filled cells, since titles are early and gaps many."""
    later = sorted(len(row.filled) for row in rows[len(rows) // 2 :])
    return later[len(later) * 3 // 4]


def is_title(row: Row, width: int) -> bool:
    cells = row.filled
    is_label = cells[0].endswith(":") and not cells[-1].endswith(":")
    heads_index_and_column = len(row.cells) == 2 and not row.cell(0)
    is_narrow = len(cells) <= width / 2 and not heads_index_and_column
    return is_label or is_narrow or (is_comment(cells[0]) and cells[0] != "#")


def _is_better_header(rows: list[Row], at: int, earlier: Row, width: int, is_early: bool) -> bool:
    """A title may hold separators too. It gives way to a row that is more like a header."""
    row = rows[at]
    words = words_over_values(row, rows_below(rows, at))
    is_fuller = len(row.filled) > len(earlier.filled)
    follows_blank = row.number > rows[at - 1].number + 1
    is_wider = len(earlier.cells) < len(row.filled) == width
    is_phrase = is_early and (" " in earlier.filled[0] or earlier.has_values)
    heads_all = words == len(row.filled) == width <= MOST_CELLS_IN_A_PHRASE
    if are_units(row.filled) and not is_wider:
        return False
    stands_out = words > 0 and (is_fuller or follows_blank)
    return stands_out or is_wider or (is_phrase and heads_all)


def rows_below(rows: list[Row], at: int) -> list[Row]:
    return rows[at + 1 : at + 1 + ROWS_COMPARED]


def words_over_values(row: Row, below: list[Row], gaps: Sequence[str] = ()) -> int:
    cells = ((at, row.cell(at)) for at in range(len(row.cells)))
    words = [at for at, cell in cells if not (cell in gaps or is_gap(cell) or is_value(cell))]
    return sum(any(is_value(other.cell(at)) for other in below) for at in words)
