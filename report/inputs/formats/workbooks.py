"""The rows of one sheet of a workbook."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from report.errors import InputError, nearest
from report.inputs.formats.outlines import Outline, column_letters, outline_sheets
from report.inputs.grid import Grid, Merge, Row, check_size
from report.inputs.options import option, refusal

# The reader takes 50 bytes for each cell up to the farthest one, empty or not.
MOST_CELLS_IF_SPARSE = 4_000_000
SPARSE_SHARE = 1 / 20
# A single column that is no longer than this is a page of notes.
LONGEST_NOTES = 50


def read_workbook(name: str, raw: bytes, wanted: str | None) -> Grid:
    outlines = outline_sheets(name, raw, wanted)
    for title, outline in outlines.items():
        _check_reach(name, title, outline)
    is_ods = any(outline.merges is not None for outline in outlines.values())
    with _failure_explained(name):
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(f'{name} has no sheet "{wanted}". {nearest(wanted, book.sheet_names)}')
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        titles = [wanted] if wanted else visible
        sheets = [book.get_sheet_by_name(title, load_merged_cells=not is_ods) for title in titles]
    if not (sheet := _choose(name, sheets)):
        return Grid([])
    check_size(name, sheet.total_height, sheet.total_width + 1)
    merges = outlines.get(sheet.name, Outline()).merges if is_ods else _merges(sheet)
    return Grid(_rows(sheet), merges=tuple(merges or ()))


def _check_reach(name: str, title: str, outline: Outline) -> None:
    cells = outline.rows * outline.columns
    if cells > MOST_CELLS_IF_SPARSE and outline.filled < SPARSE_SHARE * cells:
        raise InputError(
            f'{name}, sheet "{title}": it is mostly empty, yet its cells reach to row '
            f"{outline.rows} and column {column_letters(outline.columns)}. That is over the limit "
            f"of {MOST_CELLS_IF_SPARSE:,} such cells. Delete what lies far from the table."
        )
    check_size(name, outline.rows - 1, outline.columns)


@contextmanager
def _failure_explained(name: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A damaged workbook can make calamine panic, with a class that cannot be imported.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"{name} is not a readable workbook: {error}.") from None


def _choose(name: str, sheets: list[CalamineSheet]) -> CalamineSheet | None:
    def holds_table(sheet: CalamineSheet) -> bool:
        return (sheet.width > 1 and sheet.height > 1) or sheet.height > LONGEST_NOTES

    tables = list(filter(holds_table, sheets)) or [sheet for sheet in sheets if sheet.height]
    if len(tables) > 1:
        listed = ", ".join(f'"{sheet.name}"' for sheet in tables)
        largest = max(tables, key=lambda sheet: sheet.width * sheet.height)
        advice = f"Choose one, as with {option('sheet', largest.name)}."
        raise refusal(f"{name} has tables on several sheets: {listed}. {advice}")
    return tables[0] if tables else None


def _merges(sheet: CalamineSheet) -> list[Merge]:
    return [
        Merge(range(top + 1, bottom + 2), range(left, right + 1))
        for (top, left), (bottom, right) in sheet.merged_cell_ranges
    ]


def _rows(sheet: CalamineSheet) -> list[Row]:
    # iter_rows starts at the sheet's first row, but at its first filled column.
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    stored: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    rows = (
        Row(number, margin + list(map(_cell_text, cells)))
        for number, cells in enumerate(stored, 1)
        if cells.count("") < len(cells)
    )
    return [row for row in rows if "".join(row.cells).strip()]


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell.value if isinstance(cell, CellError) else cell).replace("\0", "")
    text = repr(cell).removesuffix(".0")
    # A stored 1.234 must not pass for a typed one, which may mean 1234.
    has_three_decimals = text[-4:-3] == "." and "e" not in text
    return f"{text}0" if has_three_decimals else text
