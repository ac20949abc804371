"""A table as columns of text, read with no numerical library."""

from pathlib import Path

from report.inputs.formats.delimited import read_delimited
from report.inputs.formats.encodings import decode
from report.inputs.grid import Grid
from report.inputs.layout.table import Layout, find_table
from report.inputs.options import Options
from report.inputs.packing import ZIP_START, read_bytes

_OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"


def read_cells(path: Path, options: Options) -> Layout:
    return find_table(path.name, read_grid(path.name, read_bytes(path), options), options)


def read_grid(name: str, raw: bytes, options: Options, usual_encoding: str | None = None) -> Grid:
    if raw.startswith((ZIP_START, _OLD_EXCEL_START)):
        from report.inputs.formats.workbooks import read_workbook

        return read_workbook(name, raw, options.sheet)
    text, encoding = decode(name, raw, options.encoding, usual_encoding)
    rows, separator = read_delimited(name, text, options)
    return Grid(rows, separator, encoding)
