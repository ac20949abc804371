"""One reader for tables as people save them."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from report.inputs.arrays import is_array, read_array
from report.inputs.columns import Column, convert
from report.inputs.files import options_of
from report.inputs.grid import read_bytes, read_grid
from report.inputs.layout import find_table
from report.inputs.numbers import MARKS, Mark
from report.inputs.options import Options


def read_table(
    path: str | os.PathLike[str],
    *,
    text: Iterable[str] = (),
    only: Iterable[str] | None = None,
    like: pd.DataFrame | None = None,
    sheet: str | None = None,
    decimal: Mark | None = None,
    day_first: bool | None = None,
) -> pd.DataFrame:
    """Read a delimited text file, a workbook or a NumPy array, or raise InputError.

    Args:
        text: Columns to keep as text, whatever they hold.
        only: The columns to convert, if all others are to be kept as text.
        like: A table that this function returned, whose file's conventions this one shares.
        sheet: The sheet to read, where several hold tables.
        decimal: The decimal mark, where the file leaves it open.
        day_first: Whether 01/02/2024 is in February.
    """
    given = {"text": text, "sheet": sheet, "decimal": decimal, "day_first": day_first}
    options = options_of(path).over(Options.parse(given))
    text, sheet, decimal, day_first = (
        options.text,
        options.sheet,
        options.decimal,
        options.day_first,
    )
    inherited = like.attrs.get("decimal") if like is not None else None
    path = Path(path)
    raw = read_bytes(path)
    if is_array(path, raw):
        return read_array(path.name, raw)
    grid = read_grid(path.name, raw, sheet)
    layout, separator = find_table(path.name, grid), grid.separator
    del raw, grid  # a large file would otherwise be held three times over

    columns = [Column(path.name, *named, layout.row_numbers) for named in layout.columns.items()]
    kept = _names(text) | (set() if only is None else _names(layout.columns) - _names(only))
    typed = [column for column in columns if _folded(column.name) not in kept]
    marks = {mark} if (mark := decimal or inherited) else _decimal_marks(typed, separator)
    values = {column.name: column.as_text() for column in columns if _folded(column.name) in kept}
    values |= {column.name: convert(column, marks, day_first) for column in typed}
    frame = pd.DataFrame({name: values[name] for name in layout.columns})
    if all(layout.index) and not all(map(str.isdecimal, layout.index)):
        frame.index = pd.Index(layout.index)
    frame.attrs["decimal"] = marks.pop() if len(marks) == 1 else None
    return frame


def _names(names: Iterable[str]) -> set[str]:
    return set(map(_folded, [names] if isinstance(names, str) else names))


def _folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def _decimal_marks(columns: list[Column], separator: str | None) -> set[Mark]:
    """The marks that the file allows for cells such as 1,234, which either mark can read."""
    if seen := {mark for column in columns for mark, _ in column.votes.most_common(1)}:
        return seen
    numeric = (column for column in columns if len(column.spellings) == len(column.counts))
    cells = (item for column in numeric for item in column.spellings.items())
    usual = all(_point_is_usual(shape, found["."].unit, separator) for shape, found in cells)
    return {"."} if usual else set(MARKS)


def _point_is_usual(shape: str, unit: str, separator: str | None) -> bool:
    """With no evidence, habit settles 1.234 and $1,234, but not 1.234 € or semicolons."""
    if "," in shape:
        return separator == "," or (separator != ";" and unit in ("$", "£"))
    return "." not in shape or (separator != ";" and unit in ("", "%", "$", "£"))
