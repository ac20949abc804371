"""The cells of a text file or workbook, as rows of text."""

import csv
import datetime
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from report.errors import InputError, nearest
from report.inputs.numbers import is_number

MAX_BYTES = 500_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 40_000_000
SEPARATORS = "\t;|,"
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
NO_SEPARATOR = "\x1f"

Row = list[str]


@dataclass(frozen=True)
class Grid:
    """Rows in the file's own numbering. A workbook has no separator."""

    rows: list[Row]
    separator: str | None
    ends_abruptly: bool = False


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path.name} is over the limit of {MAX_BYTES // 10**6} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def check_size(name: str, rows: int, columns: int) -> None:
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"{name} has {count:,} {unit}, over the limit of {limit:,}.")


def read_grid(name: str, raw: bytes, sheet: str | None = None) -> Grid:
    if raw.startswith(WORKBOOK_SIGNATURES):
        return Grid(_workbook_rows(name, raw, sheet), None)
    text = decode(name, raw)
    if re.match(r"\s*(<!doctype|<html|<\?xml|\[\s*\{|\{\s*\")", text, re.IGNORECASE):
        raise InputError(f"{name} holds a web page, XML or JSON, not a table.")
    if hint := re.match(r'"?sep=([^\r\n"])"?(?=[\r\n])', text):  # Excel's way to name it
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = _separator(text[:200_000])
    if separator == " ":
        text = re.sub(r"(?m)^ +", "", text)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=False
    )
    try:
        rows = list(islice(reader, 60))
        lines = max(text.count("\n"), text.count("\r"))
        check_size(name, lines - 1, max(map(len, rows), default=0))
        rows += reader
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}. Is a quote open?") from None
    if text.count('"') % 2 and rows and rows[-1] and "\n" in rows[-1][-1]:
        raise InputError(f"{name}, row {len(rows)}: a quote is opened and never closed.")
    return Grid(rows, separator, ends_abruptly=not text.endswith(("\n", "\r")))


def decode(name: str, raw: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if best is None or "\0" in (text := str(best)):
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return text.removeprefix("\ufeff").removesuffix("\x1a")


def _separator(sample: str) -> str:
    """The separator that gives the most rows one width. Commas lose ties: numbers hold them."""
    lines = [line.strip() for line in sample.splitlines()[:200] if line.strip()]

    def agreement(separator: str) -> int:
        try:
            rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            widths = Counter(len(row) for row in rows if len(row) > 1)
        except csv.Error:
            return 0
        return max(widths.values(), default=0)

    best = max(SEPARATORS, key=agreement)
    body = lines[1:]
    if body and best not in lines[0] and all(is_number(line) for line in body):
        return NO_SEPARATOR
    if agreement(best) > (0 if lines and best in lines[0] else len(lines) // 4):
        return best
    spaced = body and all(is_number(cell) for line in body for cell in line.split())
    return " " if spaced and agreement(" ") >= len(body) else NO_SEPARATOR


def _workbook_rows(name: str, raw: bytes, wanted: str | None) -> list[Row]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(f'{name} has no sheet "{wanted}". {nearest(wanted, book.sheet_names)}')
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(title) for title in ([wanted] if wanted else visible)]
    except CalamineError as error:
        raise InputError(f"{name} is not a readable workbook: {error}.") from None
    tables = [s for s in sheets if s.width > 1 and s.height > 1] or [s for s in sheets if s.height]
    if len(tables) > 1:
        titles = ", ".join(f'"{sheet.name}"' for sheet in tables)
        raise InputError(
            f"{name} has tables on several sheets: {titles}. "
            "Save the one you mean on its own, or give read_table its name as sheet."
        )
    if not tables:
        return []
    check_size(name, tables[0].total_height, tables[0].total_width + 1)
    return [list(map(_cell_text, row)) for row in tables[0].to_python(skip_empty_area=False)]


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e15 else repr(cell)
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)
