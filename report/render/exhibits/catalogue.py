"""The results that a report can show: its own, and those of the reports that it uses."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from report.results import Json, Results, layout_file, table_rows

Used = Mapping[str, Path | Mapping[str, Path]]


@dataclass(frozen=True)
class Stored:
    """A table, figure or file in a folder of results. `owner` is the used report that made it."""

    folder: Path
    entry: Json
    owner: str = ""

    @property
    def source(self) -> Path:
        return self.folder / str(self.entry["file"])

    @property
    def file(self) -> str:
        """Its address in the folder of the report that shows it."""
        pile, _, name = self.entry["file"].partition("/")
        return "/".join(filter(None, [pile, self.owner, name]))

    def rows(self) -> Iterator[Json]:
        return table_rows(self.folder, self.entry)

    def layout(self) -> list[Json]:
        return list(json.loads((self.folder / layout_file(self.entry["file"])).read_bytes()))


@dataclass(frozen=True)
class Catalogue:
    """What a used report has made is listed under `report.key`, and a roster's `report.row.key`."""

    own: Results
    used_values: Json = field(default_factory=dict)
    tables: dict[str, Stored] = field(default_factory=dict)
    figures: dict[str, Stored] = field(default_factory=dict)
    files: dict[str, Stored] = field(default_factory=dict)

    @classmethod
    def open(cls, folder: Path, used: Used) -> Self:
        catalogue = cls(Results.load(folder))
        catalogue._list(folder, catalogue.own)
        for name, place in used.items():
            if isinstance(place, Path):
                catalogue.used_values[name] = catalogue._use(place, name)
            else:
                rows = {row: catalogue._use(at, f"{name}.{row}") for row, at in place.items()}
                catalogue.used_values[name] = rows
        return catalogue

    @property
    def everything(self) -> dict[str, Stored]:
        return self.tables | self.figures | self.files

    def _use(self, folder: Path, owner: str) -> Json:
        self._list(folder, results := Results.load(folder), owner)
        return results.values

    def _list(self, folder: Path, results: Results, owner: str = "") -> None:
        for pile in ("tables", "figures", "files"):
            for key, entry in getattr(results, pile).items():
                name = f"{owner}.{key}" if owner else key
                getattr(self, pile).setdefault(name, Stored(folder, entry, owner))
