"""The plain files in which results cross from execution to rendering."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from report.errors import InputError, nearest
from report.results.tables import Json, save_table, table_rows, write_table

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "File",
    "Json",
    "Results",
    "SavedResults",
    "file_stems",
    "flatten",
    "layout_file",
    "look_up",
    "save_code",
    "save_table",
    "table_rows",
    "write_file",
    "write_table",
]

Found = TypeVar("Found")
_LONGEST_STEM, _DIGITS_OF_A_SUFFIX = 60, 8


@dataclass(frozen=True)
class File:
    """A result that is published as it is, such as a model or a workbook."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Results:
    """The content of results.json. Tables, figures and files each name their file."""

    params: Json = field(default_factory=dict)
    values: Json = field(default_factory=dict)
    tables: dict[str, Json] = field(default_factory=dict)
    figures: dict[str, Json] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    files: dict[str, Json] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / "results.json").read_bytes()))

    def save(self, folder: Path) -> None:
        text = json.dumps(vars(self), indent=2, ensure_ascii=False, allow_nan=False)
        (folder / "results.json").write_bytes(f"{text}\n".encode(errors="replace"))

    @property
    def findings(self) -> Json:
        """The values by dotted name, but for matrices and what a leading _ keeps for the prose."""
        shown = flatten({key: value for key, value in self.values.items() if key[:1] != "_"})
        return {key: value for key, value in shown.items() if key not in self.tables}


@dataclass(frozen=True)
class SavedResults:
    """A report's results, as Python code reads them back."""

    folder: Path

    @property
    def values(self) -> Json:
        return Results.load(self.folder).values

    def table(self, key: str) -> "pd.DataFrame":
        import pandas as pd

        table = look_up("table", key, Results.load(self.folder).tables)
        rows = list(table_rows(self.folder, table))
        columns: Json = {name: [row[name] for row in rows] for name in table["columns"]}
        for name, kind in zip(table["columns"], table["types"], strict=True):
            if kind == "integer" and None in columns[name]:  # floats would round long ids
                columns[name] = pd.array(columns[name])
        return pd.DataFrame(columns).rename_axis(columns=table.get("axis"))

    def file(self, key: str) -> Path:
        return self.folder / str(look_up("file", key, Results.load(self.folder).files)["file"])


def look_up(kind: str, name: object, known: Mapping[str, Found]) -> Found:
    if not isinstance(name, str):
        raise InputError(f"Give the name of the {kind} in quotes.")
    if name not in known:
        raise InputError(f'There is no {kind} "{name}". {nearest(name, known)}')
    return known[name]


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
        stem = re.sub(r"[^\w .-]|^[ .]", "_", key)[:_LONGEST_STEM]
        if stem != key or not stem or stem.casefold() in taken:
            stem += (
                "-" + hashlib.sha256(key.encode(errors="replace")).hexdigest()[:_DIGITS_OF_A_SUFFIX]
            )
        stems[key] = stem
        taken.add(stem.casefold())
    return stems


def save_code(folder: Path, summary: str = "", files: Mapping[str, str] = {}) -> None:
    """An experiment's summary, and the text of its files, which listings are taken from."""
    (folder / "code.json").write_text(json.dumps({"summary": summary, "files": files}))


def write_file(folder: Path, name: str, content: bytes | str) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    raw = content.encode(errors="replace") if isinstance(content, str) else content
    (folder / name).write_bytes(raw)


def layout_file(file: str) -> str:
    """Where the heads, formats and notes are kept of a result that brings its own."""
    return f"{file}.layout"
