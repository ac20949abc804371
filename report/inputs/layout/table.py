"""Where the table is in a grid: its header, its rows and its named columns."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from report.errors import InputError
from report.inputs.grid import Grid, Merge, Row, check_size, quoted, span
from report.inputs.layout.header import find_header
from report.inputs.layout.headings import headings
from report.inputs.layout.margins import without_footer
from report.inputs.layout.unnamed import Titled, without_index, without_side_notes
from report.inputs.numbers import is_number
from report.inputs.options import Options, option, refusal

ROWS_SAMPLED = 200
LEAST_ROWS_SPACED = 3  # one empty row between two shows no habit
_RULE = re.compile(r"[-=:+ ]*+")


@dataclass(frozen=True)
class Layout:
    """Columns of stripped text, each cell's row in the file, any row names, the header's rows."""

    columns: dict[str, list[str]]
    row_numbers: list[int]
    index: list[str]
    header: tuple[int, ...]


def find_table(name: str, grid: Grid, options: Options) -> Layout:
    if not grid.rows:
        raise InputError(f"{name} is empty.")
    head = find_header(name, grid, options)
    titles = headings(head.rows, grid.merges)
    body = _data_rows(name, grid.rows[head.data_start :], head.rows, titles, options)
    if has_row_names := grid.separator != "," and _has_row_names(titles, body):
        warnings.warn(f"{name}: took the unheaded first column as row names.", stacklevel=2)
        titles = ["", *titles]
    width = len(titles or body[0].cells)
    check_size(name, len(body), len(list(filter(None, titles))))
    _check_widths(name, width, body, has_header=bool(titles))

    if width == 1:
        body = _with_empty_rows(body)
    numbers = [row.number for row in body]
    found = list(zip(titles or [""] * width, _columns(body, width), strict=True))
    _fill_merged(name, [column for _, column in found], numbers, grid.merges)
    index: list[str] = []
    found = without_side_notes(name, found, numbers)
    if has_row_names:
        names = found.pop(0)[1]
        index = [] if all(map(str.isdecimal, names)) else names
    elif titles:
        found, index = without_index(name, found)
    header = tuple(row.number for row in head.rows)
    return Layout(_named(name, found, header, options), numbers, index, header)


def _data_rows(
    name: str, rows: list[Row], header: Sequence[Row], titles: list[str], options: Options
) -> list[Row]:
    """The rows, less repeats of the header, a rule under it, and what lies under the table."""
    width = len(list(filter(None, titles))) or max((len(row.filled) for row in rows[:1]), default=0)
    if header and width > 1:
        repeats = [row.cells for row in header]
        rows = [row for row in rows if row.cells not in repeats]
    if header and rows and _is_rule(rows[0]):
        rows = rows[1:]
    if options.last_row:
        rows = [row for row in rows if row.number <= options.last_row]
    elif rows:
        rows = without_footer(name, rows, width)
    if not rows:
        raise InputError(f"{name} has a header and no rows.")
    return rows


def _is_rule(row: Row) -> bool:
    text = "".join(row.cells)
    return ("--" in text or "==" in text) and _RULE.fullmatch(text) is not None


def _has_row_names(titles: list[str], body: list[Row]) -> bool:
    """R's write.table leaves out the heading of its row names."""
    longer = all(len(row.cells) == len(titles) + 1 and row.cells[-1] for row in body)
    return bool(titles) and longer and len({row.cells[0] for row in body}) == len(body)


def _check_widths(name: str, width: int, body: list[Row], has_header: bool) -> None:
    uneven = [row for row in body if len(row.cells) != width]
    if not uneven:
        return
    # Empty cells may be left off a row's end, unless a number could then be in the wrong column.
    sample = body[:ROWS_SAMPLED]
    numeric = (at for at in range(width) if any(is_number(row.cell(at)) for row in sample))
    needed = 1 + max(numeric, default=0)
    for row in uneven:
        place = f"{name}, row {row.number}: needs {width} cells, has {len(row.cells)}"
        if len(row.cells) < needed:
            ending = option("last_row", row.number - 1)
            raise refusal(
                f"{place}, so the rows differ in length. Is a separator missing, a row wrapped or "
                f"the file cut off? If the table ends before it, give {ending}."
            )
        if "".join(row.cells[width:]).strip():
            raise refusal(
                f"{place}, so the rows differ in length. A cell that holds the separator needs "
                "quotes, and each column needs a name. If the table starts elsewhere, give the "
                f"option {'header' if has_header else 'first_row'} with its row."
            )


def _with_empty_rows(body: list[Row]) -> list[Row]:
    """In a single column an empty row is a gap, unless the whole file is double-spaced."""
    numbers = range(body[0].number, body[-1].number + 1)
    is_double_spaced = len(body) >= LEAST_ROWS_SPACED and len(numbers) >= 2 * len(body) - 1
    if len(numbers) == len(body) or is_double_spaced:
        return body
    by_number = {row.number: row for row in body}
    return [by_number.get(number, Row(number, [""])) for number in numbers]


def _columns(body: list[Row], width: int) -> list[list[str]]:
    rows = [
        cells if len(cells) >= width else (*cells, *[""] * (width - len(cells)))
        for _, cells in body
    ]
    return [[cells[at].strip() for cells in rows] for at in range(width)]


def _fill_merged(
    name: str, columns: list[list[str]], numbers: list[int], merges: Sequence[Merge]
) -> None:
    """A cell that is merged down several rows holds for each of them."""
    positions = {number: at for at, number in enumerate(numbers)} if merges else {}
    repeated = []
    for merge in merges:
        if merge.rows.start not in positions or merge.columns.start >= len(columns):
            continue
        column, at = columns[merge.columns.start], positions[merge.rows.start]
        while at + 1 < len(numbers) and numbers[at + 1] in merge.rows:
            at += 1
            column[at] = column[at - 1]
            if is_number(column[at]):
                repeated.append(Row(merge.rows.start, [column[at]]))
    if repeated:  # it may be a total for those rows, which a sum would then count twice
        first = min(repeated)
        problem = f"the number {quoted(first.cells[0])} is merged down several rows"
        warnings.warn(f"{name}, {span([first])}: {problem}, and is given to each.", stacklevel=2)


def _named(
    name: str, found: list[Titled], header: tuple[int, ...], options: Options
) -> dict[str, list[str]]:
    titles = [title or f"column {at}" for at, (title, _) in enumerate(found, 1)]
    counts = Counter(titles)
    title, count = counts.most_common(1)[0]
    if count > 1 and not options.header:
        confirm = option("header", header)
        advice = f"Rename them, or have them numbered by confirming {confirm}."
        raise refusal(f'{name} has {count} columns named "{title}". {advice}')
    named: dict[str, list[str]] = {}
    for title, (_, column) in zip(titles, found, strict=True):
        numbered = (f"{title} ({number})" for number in range(1, 2 * len(titles)))
        free = (other for other in numbered if other not in named and other not in counts)
        named[next(free) if counts[title] > 1 else title] = column
    return named
