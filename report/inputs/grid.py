"""The cells of a text file or workbook, as rows of text."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from report.errors import InputError, nearest
from report.inputs.numbers import is_number

MAX_BYTES = 500_000_000
LIMITS = {"rows": 1_000_000, "columns": 2_000, "cells": 40_000_000}
SAMPLE = 200_000
ENCODINGS = ["utf_16", "utf_8", "cp1252"]
SEPARATORS = "\t;|,"
NO_SEPARATOR = "\x1f"

Row = Sequence[str]


@dataclass(frozen=True)
class Grid:
    """Rows in the file's own numbering. A workbook has no separator."""

    rows: list[Row]
    separator: str | None


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path.name} is over the limit of {MAX_BYTES // 10**6} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def check_size(name: str, rows: int, columns: int) -> None:
    for unit, count in {"rows": rows, "columns": columns, "cells": rows * columns}.items():
        if count > LIMITS[unit]:
            raise InputError(f"{name} has {count:,} {unit}, over the limit of {LIMITS[unit]:,}.")


def read_grid(name: str, raw: bytes, sheet: str | None = None) -> Grid:
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):  # zip, and Excel's old container
        return Grid(_workbook_rows(name, raw, sheet), None)
    text = decode(name, raw)
    if re.match(r"\s*(<!doctype|<html|<\?xml|\[\s*\{|\{\s*\")", text, re.IGNORECASE):
        raise InputError(f"{name} holds a web page, XML or JSON, not a table.")
    if hint := re.match(r'"?sep=([^\r\n"])"?(?=[\r\n])', text):  # Excel's way to name it
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = _separator(text[:SAMPLE])
    return Grid(_text_rows(name, text, separator), separator)


def decode(name: str, raw: bytes) -> str:
    from charset_normalizer import from_bytes

    # The first that fits, not the library's best, which takes a UTF-8 minus sign for Windows-1252.
    readings = from_bytes(raw, cp_isolation=ENCODINGS, threshold=math.inf)
    first = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if first is None or "\0" in (text := str(first)):
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return text.removeprefix("\ufeff").removesuffix("\x1a")


def _records(text: str, separator: str, strict: bool = False) -> Iterator[Row]:
    csv.field_size_limit(MAX_BYTES)
    # StringIO would take four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode() + b"\n"), "utf-8", newline="")
    return map(tuple, csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict))


def _text_rows(name: str, text: str, separator: str) -> list[Row]:
    text = _trimmed(text) if separator == " " else text
    width = max(sum(map(bool, row)) for row in _records(text[:SAMPLE], separator))
    check_size(name, max(text.count("\n"), text.count("\r")) - 1, width)
    with suppress(csv.Error):
        return list(_records(text, separator, strict=True))
    # Loose quotes are harmless, unless one swallows the lines that follow.
    rows = list(_records(text, separator))
    for number, row in enumerate(rows, 1):
        if re.search(r"[\r\n]", "".join(row)):
            raise InputError(f"{name}, row {number}: a quote is opened and never closed.")
    return rows


def _separator(sample: str) -> str:
    """The one that gives the longest run of even rows. Commas lose ties: numbers hold them."""
    sample = _trimmed(sample)
    rows = {s: list(islice(filter(None, _records(sample, s)), 200)) for s in SEPARATORS + " "}

    def agreement(separator: str) -> float:
        runs = (len(list(run)) for width, run in groupby(rows[separator], len) if width > 1)
        return max(runs, default=0) / max(len(rows[separator]), 1)

    best = max(SEPARATORS, key=agreement)
    split = [best.join(row) for row in rows[best] if row[1:]]
    # Under a heading with no comma, 1,5 is one number.
    if best == "," and split and not rows[best][0][1:] and all(map(is_number, split)):
        return NO_SEPARATOR
    if len(split) == len(rows[best]) or len(split) > max(1, len(rows[best]) / 8):
        return best
    top, bottom = rows[" "][0], rows[" "][-1]
    spaced = top[1:] and any(map(is_number, bottom)) and not is_number(" ".join(bottom))
    return " " if spaced and agreement(" ") >= 0.5 else NO_SEPARATOR


def _trimmed(text: str) -> str:
    """Without the padding of aligned columns, or the # before NumPy's header."""
    return "\n".join(line.strip("# ") for line in text.splitlines())


def _workbook_rows(name: str, raw: bytes, wanted: str | None) -> list[Row]:
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(f'{name} has no sheet "{wanted}". {nearest(wanted, book.sheet_names)}')
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        titles = [wanted] if wanted else visible
        sheets = [book.get_sheet_by_name(title, load_merged_cells=False) for title in titles]
    except BaseException as error:
        # A damaged workbook can make calamine panic, with a class that cannot be imported.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"{name} is not a readable workbook: {error}.") from None
    tables = [s for s in sheets if s.width > 1 and s.height > 1] or [s for s in sheets if s.height]
    if len(tables) > 1:
        listed = ", ".join(f'"{sheet.name}"' for sheet in tables)
        raise InputError(f"{name} has tables on several sheets: {listed}. Save one on its own.")
    if not tables:
        return []
    check_size(name, tables[0].total_height, tables[0].total_width + 1)
    rows = tables[0].to_python(skip_empty_area=False, preserve_errors=True)
    return [[_cell_text(c.value if isinstance(c, CellError) else c) for c in row] for row in rows]


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell).replace("\0", "")
    text = repr(cell).removesuffix(".0")
    # A stored 1.234 must not pass for a typed one, which may mean 1234.
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
