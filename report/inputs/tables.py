"""One reader for tables as people save them."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from report.inputs.arrays import read_array
from report.inputs.columns import Column, convert
from report.inputs.grid import check_size, read_bytes, read_grid
from report.inputs.layout import find_table
from report.inputs.numbers import MARKS, Mark

ARRAY_SUFFIXES = (".npy", ".pkl", ".pickle")


def read_table(
    path: str | os.PathLike[str],
    *,
    text: Iterable[str] = (),
    sheet: str | None = None,
    decimal: Mark | None = None,
    day_first: bool | None = None,
) -> pd.DataFrame:
    """Read a delimited text file, a workbook or a NumPy array, or raise InputError.

    Args:
        text: Columns to keep as text, whatever they hold.
        sheet: The sheet to read, where several hold tables.
        decimal: The decimal mark, where the file leaves it open.
        day_first: The order of day and month, where the file leaves it open.
    """
    path = Path(path)
    raw = read_bytes(path)
    if path.suffix.lower() in ARRAY_SUFFIXES:
        arrays = read_array(path, raw)
        check_size(path.name, len(next(iter(arrays.values()))), len(arrays))
        return pd.DataFrame(arrays)

    grid = read_grid(path.name, raw, sheet)
    layout, separator = find_table(path.name, grid), grid.separator
    del raw, grid  # a large file would otherwise be held three times over
    columns = [
        Column(path.name, name, cells, layout.row_numbers) for name, cells in layout.columns.items()
    ]
    as_text = {name.strip().casefold() for name in text}
    marks = {decimal} if decimal else _decimal_marks(columns, separator)
    frame = pd.DataFrame(
        {
            column.name: column.as_text()
            if column.name.casefold() in as_text
            else convert(column, marks, day_first)
            for column in columns
        }
    )
    if layout.index and not all(map(str.isdigit, layout.index)):
        frame.index = pd.Index(layout.index)
    return frame


def _decimal_marks(columns: list[Column], separator: str | None) -> set[Mark]:
    """The marks that the file allows for cells such as 1,234, which either mark can read."""
    if seen := {mark for column in columns for mark in column.marks}:
        return seen
    # Files with decimal commas are separated by semicolons, or sometimes by tabs or pipes.
    commas = any(
        "," in cell for column in columns if column.plain is None for cell in column.spellings
    )
    return set(MARKS) if separator == ";" or (separator != "," and commas) else {"."}
