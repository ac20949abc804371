"""The plain files in which results cross from execution to rendering."""

import csv
import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

Json = dict[str, Any]

# A spreadsheet would run such a cell. One more ' in front stops that, and can be undone.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_TYPES: dict[str, list[type]] = {
    "text": [str],
    "boolean": [bool],
    "integer": [int],
    "number": [int, float],
}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?(e[-+][0-9]+)?")


@dataclass(frozen=True)
class Results:
    """The content of results.json. Tables and figures name their files."""

    params: Json = field(default_factory=dict)
    values: Json = field(default_factory=dict)
    tables: dict[str, Json] = field(default_factory=dict)
    figures: dict[str, Json] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / "results.json").read_bytes()))

    def save(self, folder: Path) -> None:
        text = json.dumps(vars(self), indent=2, ensure_ascii=False, allow_nan=False)
        (folder / "results.json").write_bytes(f"{text}\n".encode(errors="replace"))

    @property
    def findings(self) -> Json:
        """The values by dotted name, without those that a leading _ keeps for the prose."""
        return flatten({key: value for key, value in self.values.items() if key[:1] != "_"})


def flatten(values: Json, prefix: str = "") -> Json:
    flat: Json = {}
    for key, value in values.items():
        nested = isinstance(value, dict) and value
        flat |= flatten(value, f"{prefix}{key}.") if nested else {prefix + key: value}
    return flat


def file_stems(keys: Iterable[str]) -> dict[str, str]:
    """A name for each key's file that every file system keeps apart from the others."""
    stems, taken = {}, set()
    for key in keys:
        stem = re.sub(r"[^\w .-]|^[ .]", "_", key)[:60]
        if stem != key or not stem or stem.casefold() in taken:
            stem += "-" + hashlib.sha256(key.encode(errors="replace")).hexdigest()[:8]
        stems[key] = stem
        taken.add(stem.casefold())
    return stems


def save_table(folder: Path, stem: str, names: Sequence[str], columns: Sequence[list[Any]]) -> Json:
    """Write columns of JSON values as CSV, and return the table's entry in results.json."""
    types = [_type(column) for column in columns]
    safe = [
        map(_guarded, column) if kind in ("text", "mixed") else column
        for kind, column in zip(types, columns, strict=True)
    ]
    name = f"tables/{stem}.csv"
    (folder / "tables").mkdir(exist_ok=True)
    with (folder / name).open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_guarded, names))
        writer.writerows(zip(*safe, strict=True))
    rows = len(columns[0]) if columns else 0
    return {"file": name, "rows": rows, "columns": list(names), "types": types}


def table_rows(folder: Path, table: Json) -> Iterator[Json]:
    csv.field_size_limit(2**31 - 1)
    readers = [_READERS[kind] for kind in table["types"]]
    with (folder / table["file"]).open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        next(rows)
        for row in rows:
            cells = zip(table["columns"], readers, row, strict=True)
            yield {name: read(cell) if cell else None for name, read, cell in cells}


def _type(column: list[Any]) -> str:
    found = set(map(type, column)) - {type(None)}
    return next((kind for kind, types in _TYPES.items() if found.issubset(types)), "mixed")


def _guarded(cell: object) -> object:
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def _text(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _mixed(cell: str) -> object:
    if number := _NUMBER.fullmatch(cell):
        return float(cell) if any(number.groups()) else int(cell)
    return {"True": True, "False": False}.get(cell, _text(cell))


_READERS: Mapping[str, Callable[[str], object]] = {
    "text": _text,
    "boolean": lambda cell: cell == "True",
    "integer": int,
    "number": float,
    "mixed": _mixed,
}
