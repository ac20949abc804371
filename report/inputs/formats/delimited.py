"""The rows of a text file, whether or not its quotes are in order."""

import csv
import re
import warnings
from collections.abc import Iterable

from report.errors import InputError
from report.inputs.formats.separators import SAMPLE_CHARACTERS, find_separator, records
from report.inputs.grid import Cells, Row, check_size
from report.inputs.options import Options

_OTHER_FORMAT = re.compile(r'\s*(<!doctype|<html|<\?xml|\[\s*\{|\{\s*")', re.IGNORECASE)
_EXCEL_HINT = re.compile(r'"?sep=([^\r\n"])"?(?=[\r\n])')
_LINE_BREAK = re.compile(r"\r\n?|\n")
# One break in a quoted cell is common, as in an address. Several whole rows are suspect.
SUSPECT_BREAKS = 2


def read_delimited(name: str, text: str, options: Options) -> tuple[list[Row], str]:
    """The rows, and the separator."""
    if _OTHER_FORMAT.match(text):
        raise InputError(f"{name} holds a web page, XML or JSON, not a table.")
    separator = options.separator
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1]
    first_line = options.header[0] if options.header else options.first_row
    separator = separator or find_separator(text, first_line or 1)
    width = max(sum(map(bool, row)) for row in records(text[:SAMPLE_CHARACTERS], separator))
    check_size(name, max(text.count("\n"), text.count("\r")) - 1, width)
    return _rows(name, text, separator), separator


def _rows(name: str, text: str, separator: str) -> list[Row]:
    try:
        rows, quotes_pair_up = _numbered(records(text, separator, strict=True)), True
    except csv.Error:
        rows, quotes_pair_up = _numbered(records(text, separator)), False
    spanning = [row for row in rows if _breaks(row)] if '"' in text else []
    if quotes_pair_up and not spanning:
        return rows
    lines = _numbered(records(text, separator, quoting=csv.QUOTE_NONE))
    lines_are_rows = len(lines[0].cells) > 1 and len({len(line.cells) for line in lines}) == 1
    if lines_are_rows and separator == "\t":  # most programs write tabs with no quoting at all
        return [Row(line.number, tuple(map(_unquoted, line.cells))) for line in lines]
    # Loose quotes are harmless, unless one swallows the lines that follow.
    if spanning and not quotes_pair_up:
        raise InputError(f"{name}, row {spanning[0].number}: a quote is opened and never closed.")
    suspect = next((row for row in spanning if _breaks(row) >= SUSPECT_BREAKS), None)
    if lines_are_rows and suspect:
        problem = f"quotes join {_breaks(suspect) + 1} lines into one row. Is one of them a stray?"
        warnings.warn(f"{name}, row {suspect.number}: {problem}", stacklevel=2)
    return rows


def _numbered(rows: Iterable[Cells]) -> list[Row]:
    return [Row(number, cells) for number, cells in enumerate(rows, 1) if "".join(cells).strip()]


def _breaks(row: Row) -> int:
    return len(_LINE_BREAK.findall("".join(row.cells)))


def _unquoted(cell: str) -> str:
    is_wrapped = re.fullmatch(r'"(?:[^"]|"")*+"', cell)
    return cell[1:-1].replace('""', '"') if is_wrapped else cell
