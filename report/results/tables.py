"""Tables as CSV files that any program opens, and from which every cell comes back as it was."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

Json = dict[str, Any]

# A spreadsheet would run such a cell. One more ' in front stops that, and can be undone.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_SIGNS_OR_SIGNED_NUMBER = re.compile(r"[-+=/ ]+|[-+]\.?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)? ?%?")
_NUMBER = re.compile(r"-?(?:inf|(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[-+][0-9]+)?)")
_TRUTHS = {"True": True, "False": False}
_SEPARATOR = re.compile(r'[",\r\n]')
_CELL = re.compile(r'("[^"]*(?:""[^"]*)*"|[^,]*),')
_TYPES: dict[str, list[type]] = {
    "text": [str],
    "boolean": [bool],
    "integer": [int],
    "number": [int, float],
}


def save_table(folder: Path, stem: str, names: Sequence[str], columns: Sequence[list[Any]]) -> Json:
    return write_table(folder, f"tables/{stem}.csv", dict(zip(names, columns, strict=True)))


def write_table(folder: Path, name: str, table: Mapping[str, list[Any]]) -> Json:
    """Write columns of JSON values as CSV, and return the table's entry in results.json.

    An empty cell is a gap. In a column of type "mixed", quotes mark text: "" and "5".
    """
    names, columns = list(table), list(table.values())
    types = [_type(column) for column in columns]
    cells = [_written(column, kind) for column, kind in zip(columns, types, strict=True)]
    # Other programs skip a blank line.
    lone_gap = "" if types == ["mixed"] else '""'
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    with (folder / name).open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.write(",".join(map(_written_text, names)) + "\r\n")
        file.writelines(f"{','.join(row) or lone_gap}\r\n" for row in zip(*cells, strict=True))
    rows = len(columns[0]) if columns else 0
    return {"file": name, "rows": rows, "columns": names, "types": types}


def table_rows(folder: Path, table: Json) -> Iterator[Json]:
    readers = [_READERS[kind] for kind in table["types"]]
    gaps = [("",) if kind == "mixed" else ("", '""') for kind in table["types"]]
    with (folder / table["file"]).open(encoding="utf-8", newline="") as file:
        records = _records(file)
        next(records, None)
        for record in records:
            cells = zip(table["columns"], readers, gaps, record, strict=True)
            yield {name: None if cell in gap else read(cell) for name, read, gap, cell in cells}


def _type(column: list[Any]) -> str:
    found = set(map(type, column)) - {type(None)}
    if str in found and "" in column:
        return "mixed"
    return next((kind for kind, types in _TYPES.items() if found.issubset(types)), "mixed")


def _written(column: list[Any], kind: str) -> Iterator[str]:
    write = {"text": _written_text, "mixed": _written_mixed}.get(kind, str)
    return ("" if cell is None else write(cell) for cell in column)


def _written_mixed(cell: object) -> str:
    if isinstance(cell, list | dict):
        return _written_text(json.dumps(cell, ensure_ascii=False))
    if not isinstance(cell, str):
        return str(cell)
    passes_for_another_type = not cell or cell in _TRUTHS or _NUMBER.fullmatch(cell)
    return _quoted(guarded(cell)) if passes_for_another_type else _written_text(cell)


def _written_text(text: str) -> str:
    return _quoted(guarded(text)) if _SEPARATOR.search(text) else guarded(text)


def guarded(text: str) -> str:
    """As a cell that no spreadsheet takes for a formula."""
    is_risky = _FORMULA.match(text) and not _SIGNS_OR_SIGNED_NUMBER.fullmatch(text)
    return f"'{text}" if is_risky else text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _records(file: TextIO) -> Iterator[list[str]]:
    """Each row's cells with their quotes, which the csv module would drop."""
    lines, quotes = [], 0
    for line in file:
        lines.append(line)
        quotes += line.count('"')
        if quotes % 2 == 0:
            record = "".join(lines).rstrip("\r\n")
            yield _CELL.findall(f"{record},") if quotes else record.split(",")
            lines, quotes = [], 0


def _text(cell: str) -> str:
    text = cell[1:-1].replace('""', '"') if cell.startswith('"') else cell
    return text.removeprefix("'") if _FORMULA.match(text) else text


def _number(cell: str) -> int | float:
    return int(cell) if cell.removeprefix("-").isdigit() else float(cell)


def _mixed(cell: str) -> object:
    return _number(cell) if _NUMBER.fullmatch(cell) else _TRUTHS.get(cell, _text(cell))


_READERS: Mapping[str, Callable[[str], object]] = {
    "text": _text,
    "boolean": lambda cell: cell == "True",
    "integer": int,
    "number": _number,
    "mixed": _mixed,
}
