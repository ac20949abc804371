"""Where the table is in a grid: its header, its rows and its named columns."""

import re
import warnings
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from report.errors import InputError
from report.inputs.grid import Grid, Row, check_size
from report.inputs.header import filled, find_header
from report.inputs.numbers import is_number

_TOO_SHORT = "Is a separator missing, or the file cut off?"
_TOO_LONG = "A cell that holds the separator needs quotes, and each column needs a name."
Numbered = list[tuple[int, Row]]


@dataclass(frozen=True)
class Layout:
    """Columns of stripped text, each cell's row in the file, and any saved index."""

    columns: dict[str, list[str]]
    row_numbers: list[int]
    index: list[str]


def find_table(name: str, grid: Grid) -> Layout:
    rows = [(number, row) for number, row in enumerate(grid.rows, 1) if "".join(row).strip()]
    if not rows:
        raise InputError(f"{name} is empty.")
    start, header = find_header(name, rows)
    body = rows[start:]
    if len(filled(header)) > 1:
        body = _without_notes(name, body, rows[start - 1][1])
    if not body:
        raise InputError(f"{name} has a header and no rows.")
    if grid.separator != "," and _has_row_names(header, body):
        warnings.warn(f"{name}: took the unheaded first column as row names.", stacklevel=2)
        header = ["", *header]
    width = len(header or body[0][1])
    check_size(name, len(body), len(filled(header)))
    _check_widths(name, width, body)

    cells = zip_longest(*(row[:width] for _, row in body), fillvalue="")
    stripped = (list(map(str.strip, column)) for column in cells)
    found = [
        (" ".join((title or "").split()), column or [""] * len(body))
        for title, column in zip_longest(header, stripped)
        if title or any(column or ())
    ]
    index: list[str] = []
    while header and len(found) > 1 and re.fullmatch(r"(Unnamed: 0(\.\d+)?)?", found[0][0]):
        index = found.pop(0)[1]
    named = [(title or f"column {at}", column) for at, (title, column) in enumerate(found, 1)]
    for title, count in Counter(title for title, _ in named).items():
        if count > 1:
            raise InputError(f'{name} has {count} columns named "{title}". Rename them.')
    return Layout(dict(named), [number for number, _ in body], index)


def _without_notes(name: str, body: Numbered, header: Row) -> Numbered:
    """The rows, less repeats of the header, a rule under it, and closing notes and totals."""
    body = [item for item in body if item[1] != header]
    if body and re.fullmatch(r"[-=:+ ]*(---|===)[-=:+ ]*", "".join(body[0][1])[:500]):
        del body[0]
    while body and _is_note(filled(body[-1][1])):
        body.pop()
    if len(body) > 1 and re.fullmatch(r"(?i)(grand )?totals?:?|sum", filled(body[-1][1])[0]):
        warnings.warn(f"{name}, row {body.pop()[0]}: left out a row of totals.", stacklevel=2)
    return body


def _is_note(cells: Row) -> bool:
    if re.match(r"(?i)(sources?|notes?):", cells[0]):
        return True
    remark = re.match(r"[#*(`]|\D+:|\S+ \S+ \S", cells[0])
    return len(cells) == 1 and remark is not None and not is_number(cells[0])


def _has_row_names(header: Row, body: Numbered) -> bool:
    """R's write.table leaves out the heading of its row names."""
    longer = all(len(row) == len(header) + 1 and row[-1] for _, row in body)
    return bool(header) and longer and len({row[0] for _, row in body}) == len(body)


def _check_widths(name: str, width: int, body: Numbered) -> None:
    # Empty cells may be left off a row's end, unless a number could then be in the wrong column.
    sample = (row[:width] for _, row in body[:200])
    numeric = (at for row in sample for at, cell in enumerate(row) if is_number(cell.strip()))
    needed = 1 + max(numeric, default=0) if any(len(row) < width for _, row in body) else width
    for number, row in body:
        if len(row) < needed or filled(row[width:]):
            hint = _TOO_SHORT if len(row) < width else _TOO_LONG
            raise InputError(f"{name}, row {number}: needs {width} cells, has {len(row)}. {hint}")
