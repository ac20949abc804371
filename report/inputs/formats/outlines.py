"""How far a sheet reaches, found before the workbook reader reserves memory for every cell."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree

from report.inputs.grid import Merge
from report.inputs.packing import ZIP_START, damage_reported

CHUNK_BYTES = 1 << 22
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,8})"[^<>]*(?<!/)>(?!</)')
XLS_ROWS, XLS_COLUMNS, SMALLEST_XLS_CELL_BYTES = 65_536, 256, 6
_XLS_DIMENSIONS = re.compile(rb"\0\x02\x0e\0..\0\0(....).\0(..)\0\0", re.DOTALL)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


@dataclass
class Outline:
    """The filled cells of a sheet. `merges` is given only where calamine cannot give it."""

    rows: int = 0
    columns: int = 0
    filled: int = 0
    merges: list[Merge] | None = None


def outline_sheets(name: str, raw: bytes, wanted: str | None) -> dict[str, Outline]:
    """By title, except in an old .xls file, where they are by number."""
    if not raw.startswith(ZIP_START):
        return dict(_xls_outlines(raw))
    with damage_reported(name), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        try:
            if "content.xml" in archive.namelist():  # read whole, whichever sheet is wanted
                return dict(_ods_outlines(archive))
            parts = _xlsx_parts(archive, wanted)
            return {title: _xlsx_outline(archive, part) for title, part in parts.items()}
        except (KeyError, ElementTree.ParseError):  # the workbook reader will say what is wrong
            return {}


def column_letters(number: int) -> str:
    earlier, last = divmod(number - 1, 26)
    return (column_letters(earlier) if earlier else "") + chr(ord("A") + last)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(reversed(letters)))


def _xls_outlines(raw: bytes) -> Iterator[tuple[str, Outline]]:
    """From the record of its dimensions that each sheet has, and the most cells that would fit."""
    for number, record in enumerate(_XLS_DIMENSIONS.finditer(raw), 1):
        rows, columns = (int.from_bytes(field, "little") for field in record.groups())
        if rows <= XLS_ROWS and columns <= XLS_COLUMNS:  # or these bytes were no such record
            yield str(number), Outline(rows, columns, len(raw) // SMALLEST_XLS_CELL_BYTES)


def _xlsx_parts(archive: zipfile.ZipFile, wanted: str | None) -> dict[str, str]:
    """Where the wanted sheet is in the archive, or else each visible one."""
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {relation.attrib["Id"]: relation.attrib["Target"] for relation in relations}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    return {
        sheet.attrib["name"]: "xl/" + targets[sheet.attrib[_RELATION]].removeprefix("/xl/")
        for sheet in sheets
        if (sheet.get("name") == wanted if wanted else sheet.get("state") in (None, "visible"))
    }


def _xlsx_outline(archive: zipfile.ZipFile, part: str) -> Outline:
    # The sheet's own "dimension" is no guide: it counts cells that are only formatted.
    outline, unread = Outline(), b""
    with archive.open(part) as stream:
        while chunk := stream.read(CHUNK_BYTES):
            text, mark, rest = (unread + chunk).rpartition(b"<")
            unread = (mark + rest)[:CHUNK_BYTES]
            if cells := _FILLED_CELL.findall(text + unread[:2]):
                letters, numbers = map(set, zip(*cells, strict=True))
                outline.rows = max(outline.rows, *map(int, numbers))
                outline.columns = max(outline.columns, *map(_column_number, letters))
                outline.filled += len(cells)
    return outline


def _ods_outlines(archive: zipfile.ZipFile) -> Iterator[tuple[str, Outline]]:
    outline, number = Outline(merges=[]), 1
    with archive.open("content.xml") as stream:
        for _, element in ElementTree.iterparse(stream):
            if element.tag == f"{_ODS}table-row":
                _add_ods_row(outline, element, number)
                number += _count(element, "rows-repeated")
                element.clear()
            elif element.tag == f"{_ODS}table":
                yield element.attrib[f"{_ODS}name"], outline
                outline, number = Outline(merges=[]), 1


def _add_ods_row(outline: Outline, row: ElementTree.Element, number: int) -> None:
    at = 0
    for cell in row:
        down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if down * across > 1 and outline.merges is not None:
            outline.merges.append(Merge(range(number, number + down), range(at, at + across)))
        at += _count(cell, "columns-repeated")
        if len(cell):
            outline.rows = number + _count(row, "rows-repeated") - 1
            outline.columns = max(outline.columns, at)
            outline.filled += _count(row, "rows-repeated") * _count(cell, "columns-repeated")


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_ODS}number-{what}", 1)) or 1  # pandas writes 0 for 1
