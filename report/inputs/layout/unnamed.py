"""Columns with no heading: a saved index, row names, notes at the side, or data."""

import re
import warnings

from report.inputs.grid import quoted
from report.inputs.numbers import is_number

Titled = tuple[str, list[str]]
_SAVED_INDEX = re.compile(r"Unnamed: 0(\.\d+)?")  # as pandas names it on reading
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")


def without_side_notes(name: str, columns: list[Titled], numbers: list[int]) -> list[Titled]:
    """The columns, less the empty ones with no name, and any notes beyond such a column."""
    last_named = max((at for at, (title, _) in enumerate(columns) if title), default=len(columns))
    kept, is_apart = [], False
    for at, (title, cells) in enumerate(columns):
        if not title and not any(cells):
            is_apart = at > last_named
        elif is_apart and 2 * cells.count("") > len(cells):
            number, note = next(pair for pair in zip(numbers, cells, strict=True) if pair[1])
            place = f"{name}, row {number}: left out {quoted(note)}"
            warnings.warn(f"{place} and its column, which lie beside the table.", stacklevel=2)
        else:
            kept.append((title, cells))
    return kept


def without_index(name: str, columns: list[Titled]) -> tuple[list[Titled], list[str]]:
    """The columns of data, and the rows' names if an unnamed first column gives them."""
    while len(columns) > 1 and _is_saved_index(*columns[0]):
        columns = columns[1:]
    title, cells = columns[0]
    is_lone_unnamed = len(columns) > 1 and _is_unnamed(title) and not _is_unnamed(columns[1][0])
    if not is_lone_unnamed or not all(cells):
        return columns, []
    if not all(map(is_number, cells)):
        return columns[1:], cells
    if all(map(str.isdecimal, cells)) and not all(map(_YEAR.fullmatch, cells)):
        advice = "If it is data, give it a name."
        warnings.warn(f"{name}: left out the first column as a saved index. {advice}", stacklevel=2)
        return columns[1:], []
    return columns, []


def _is_unnamed(title: str) -> bool:
    return not title or _SAVED_INDEX.fullmatch(title) is not None


def _is_saved_index(title: str, cells: list[str]) -> bool:
    if title:
        return _SAVED_INDEX.fullmatch(title) is not None and all(map(str.isdecimal, cells))
    return any(
        all(cell == str(number) for number, cell in enumerate(cells, start)) for start in (0, 1)
    )
