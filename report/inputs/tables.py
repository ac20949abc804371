"""One reader for tables as people save them."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from report.errors import InputError
from report.inputs.cells import read_grid
from report.inputs.contents.frames import known_columns, make_frame
from report.inputs.conventions import Conventions
from report.inputs.files import options_of
from report.inputs.formats.arrays import is_array, read_array
from report.inputs.grid import Grid
from report.inputs.layout.headings import folded, headings
from report.inputs.layout.table import find_table
from report.inputs.numbers import Mark
from report.inputs.options import Options
from report.inputs.packing import read_bytes
from report.inputs.redaction import without_secrets


def read_table(
    path: str | os.PathLike[str],
    *,
    text: Iterable[str] = (),
    only: Iterable[str] | None = None,
    like: pd.DataFrame | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header: int | Sequence[int] | None = None,
    first_row: int | None = None,
    last_row: int | None = None,
    gaps: Iterable[str | float] = (),
    decimal: Mark | None = None,
    day_first: bool | None = None,
) -> pd.DataFrame:
    """Read a delimited text file, a workbook or a NumPy array, or raise InputError.

    Options that came with the path, from report.toml or the command line, win over these.

    Args:
        text: Columns to keep exactly as typed.
        only: The columns to convert, if all others are to be kept as text.
        like: A table that this function returned, whose file's conventions this file shares.
        encoding: The encoding of a text file, such as "cp1250".
        separator: The character between cells, "tab" or "space".
        sheet: The sheet to read, where several hold tables.
        header: The header's row or rows, counted from 1, or False if there is none.
        first_row: The first row of data.
        last_row: The last row of data.
        gaps: Further marks for a missing value, such as -999.
        decimal: The decimal mark, where the file leaves it open.
        day_first: Whether 01/02/2024 is in February.
    """
    given = {"text": text, "encoding": encoding, "separator": separator, "sheet": sheet}
    rows = {"header": header, "first_row": first_row, "last_row": last_row}
    cells = {"gaps": gaps, "decimal": decimal, "day_first": day_first}
    if options_of(path) != Options():
        sys.audit("report.options", path)  # a build refuses options that nothing has taken
    options = options_of(path).over(Options.parse(given | rows | cells))
    if "://" in os.fspath(path):
        address = without_secrets(os.fspath(path))
        raise InputError(f"{address} is no file. To fetch it, take it as a Path parameter of run.")
    return _read(Path(path), options, only, pd.DataFrame() if like is None else like)


def _read(
    path: Path, options: Options, only: Iterable[str] | None, like: pd.DataFrame
) -> pd.DataFrame:
    usual = Conventions.from_attrs(like.attrs)
    options = options.over(Options(gaps=tuple(usual.gaps), text=tuple(usual.text)))
    raw = read_bytes(path)
    if is_array(path, raw):
        frame = read_array(path.name, raw, options.gaps)
        frame.attrs = Conventions(gaps=options.gaps).as_attrs()
        return frame
    grid = read_grid(path.name, raw, options, usual.encoding)
    if options.header is None and _has_same_header(grid, usual.header, like):
        options = replace(options, header=tuple(usual.header or ()))
    layout = find_table(path.name, grid, options)
    found = Conventions(grid.encoding, grid.separator, layout.header, options.gaps, options.text)
    del raw, grid  # a large file would otherwise be held three times over
    return make_frame(path.name, layout, options, known_columns(layout, options, only, like), found)


def _has_same_header(grid: Grid, header: Sequence[int] | None, like: pd.DataFrame) -> bool:
    """Whether the like file's header rows name its columns here too, or neither file has any."""
    if header is None or not grid.rows:
        return False
    if not header:
        return all(row.has_values for row in grid.rows[:1])
    rows = [row for row in grid.rows[: header[-1]] if row.number in header]
    names = folded(filter(None, headings(rows, grid.merges)))
    return len(rows) == len(header) and 2 * len(names & folded(like)) > len(names)
