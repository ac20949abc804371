"""Where the table is in a grid: its header, its rows and its named columns."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from report.errors import InputError
from report.inputs.grid import Grid, Row
from report.inputs.numbers import is_number

ROWS_SEARCHED = 60
Numbered = list[tuple[int, Row]]


@dataclass(frozen=True)
class Layout:
    """Columns of stripped text, each cell's row in the file, and any saved index."""

    columns: dict[str, list[str]]
    row_numbers: list[int]
    index: list[str] | None


def find_table(name: str, grid: Grid) -> Layout:
    rows = [(number, row) for number, row in enumerate(grid.rows, 1) if "".join(row).strip()]
    if not rows:
        raise InputError(f"{name} is empty.")
    start, header = _header([[cell.strip() for cell in row] for _, row in rows[:ROWS_SEARCHED]])
    body = [item for item in rows[start:] if not start or item[1] != rows[start - 1][1]]
    body = _without_footer(name, body, header)
    if not body:
        raise InputError(f"{name} has a header and no rows.")
    if header and all(len(row) == len(header) + 1 and row[-1] for _, row in body):
        header = _with_row_names(name, header, body)
    _check_widths(name, header, body, grid.ends_abruptly)

    cells = zip_longest(*(row for _, row in body), fillvalue="")
    stripped = ([cell.strip() for cell in column] for column in cells)
    found = [
        (" ".join((title or "").split()), column or [""] * len(body))
        for title, column in zip_longest(header, stripped)
        if title or any(column or ())
    ]
    index = None
    while header and len(found) > 1 and _is_saved_index(*found[0]):
        index = found.pop(0)[1]
    columns = {title or f"column {at}": cells for at, (title, cells) in enumerate(found, 1)}
    if len(columns) < len(found):
        repeated = Counter(title for title, _ in found if title).most_common(1)[0][0]
        raise InputError(f'{name} has two columns named "{repeated}". Rename one.')
    return Layout(columns, [number for number, _ in body], index)


def _filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _has_numbers(row: Row) -> bool:
    return any(map(is_number, row))


def _header(rows: list[Row]) -> tuple[int, Row]:
    """How many rows come before the data, and the header among them, if there is one."""
    counts = [0 if row[0].startswith("# ") else len(_filled(row)) for row in rows]
    usual = sorted(counts)[len(counts) * 3 // 4]
    wide = [at for at, count in enumerate(counts) if count > usual / 2] or [0]
    first = wide[0]
    if usual > 1 and counts[first] == 1 and not rows[first][0]:
        return first + 1, rows[first]
    for at, following in pairwise(wide[:9]):
        row, below = rows[at], rows[following]
        is_note = _filled(row)[0].endswith(":") or counts[at] < counts[following]
        is_note = is_note or (following > at + 1 and counts[at] == counts[following])
        if at == first and is_note and not _has_numbers(below) and _starts_data(rows, following):
            first = following
    if usual == 2 and first and _is_index_header(rows[first - 1], rows[first]):
        first -= 1
    if usual == 1:
        first = max(0, next((at for at, row in enumerate(rows) if _has_numbers(row)), 0) - 1)
    return (first + 1, rows[first]) if _names_columns(rows[first:]) else (first, [])


def _starts_data(rows: list[Row], at: int) -> bool:
    """Whether the row could be a header: numbers, or another note, come next."""
    below = rows[at + 1 : at + 3]
    return any(map(_has_numbers, below)) or _filled(rows[at])[0].endswith(":")


def _is_index_header(row: Row, below: Row) -> bool:
    return len(row) == len(below) == 2 and not row[0] and _has_numbers(below)


def _names_columns(rows: list[Row]) -> bool:
    """Whether the first row is a header. Years and 0, 1, 2 name columns; other numbers do not."""
    titles = _filled(rows[0])
    numbers = [title for title in titles if is_number(title)]
    if not numbers or numbers == [str(at) for at in range(len(numbers))]:
        return True
    if len(numbers) > 1 and all(re.fullmatch(r"(19|20)\d\d", title) for title in numbers):
        return True
    pattern = [is_number(cell) for cell in rows[0]]
    return len(rows) > 1 and any(
        is_number(cell) and title and not numeric
        for title, numeric, cell in zip(rows[0], pattern, rows[1], strict=False)
    )


def _without_footer(name: str, body: Numbered, header: Row) -> Numbered:
    """The rows above any closing notes and totals."""

    def is_note(row: Row) -> bool:
        cells = _filled(row)
        if len(cells) != 1 or is_number(cells[0]) or len(_filled(header)) < 2:
            return False
        return bool(re.match(r"#|\*|\(|.*:|\S+ \S+ \S", cells[0]))

    end = len(body)
    while end and is_note(body[end - 1][1]):
        end -= 1
    if end > 1 and re.fullmatch(r"(?i)(grand )?totals?:?", _filled(body[end - 1][1])[0]):
        end -= 1
        warnings.warn(f"{name}, row {body[end][0]}: left out a row of totals.", stacklevel=2)
    return body[:end]


def _with_row_names(name: str, header: Row, body: Numbered) -> Row:
    """R leaves the heading of its row names out, and counts them from 1."""
    if [row[0] for _, row in body] != [str(at + 1) for at in range(len(body))]:
        raise InputError(f"{name}: every row has one cell more than the header. Name that column.")
    return ["", *header]


def _check_widths(name: str, header: Row, body: Numbered, ends_abruptly: bool) -> None:
    width = len(header or body[0][1])
    for number, row in body:
        if len(row) > width and _filled(row[width:]):
            raise InputError(
                f"{name}, row {number}: {len(row)} cells where {width} are expected. "
                "A cell that holds the separator needs quotes."
            )
    # Some programs leave off empty cells at the end of a row, but then none ends in one.
    short = [(number, row) for number, row in body if len(row) < width and header[-1:] != [""]]
    if short and len(body) > 1:
        number, row = short[0]
        cut = ends_abruptly and number == body[-1][0]
        if cut or any(len(row) == width and not row[-1] for _, row in body):
            hint = "The file seems to be cut off." if cut else "Is a separator missing?"
            raise InputError(
                f"{name}, row {number}: {len(row)} cells where {width} are expected. {hint}"
            )


def _is_saved_index(title: str, cells: list[str]) -> bool:
    unnamed = re.fullmatch(r"(Unnamed: 0(\.\d+)?)?", title)
    return bool(unnamed) and (all(map(str.isdigit, cells)) or len(set(cells)) == len(cells))
