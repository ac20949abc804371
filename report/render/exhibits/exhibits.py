"""What a template can show and cite: figures, tables and listings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from report.errors import InputError, nearest
from report.render.exhibits.listings import highlight, source_of
from report.render.language import numbers
from report.render.source import marks
from report.render.source.literal import literal
from report.results import Json, Results, table_rows

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 100, 200, 4_000
Caller = Callable[[], str] | None


@dataclass(frozen=True)
class Exhibit:
    """Its caption and its column heads are Markdown."""

    kind: str
    key: str
    caption: str
    details: Json

    @property
    def texts(self) -> list[str]:
        """All of its Markdown, in reading order."""
        return [self.caption, *self.details.get("heads", {}).values()]

    @property
    def searchable(self) -> str:
        """The words that it shows besides those."""
        cells = (
            cell
            for row in zip(*self.details.get("cells", {}).values(), strict=True)
            for cell in row
        )
        return " ".join([*cells, Markup(self.details.get("code", "")).striptags()])


@dataclass
class Exhibits:
    """Each function enters an exhibit here, and leaves a mark in the text where it belongs."""

    results: Results
    folder: Path
    code: dict[str, str]
    experiment: str
    is_handout: bool
    entered: list[Exhibit] = field(default_factory=list)
    offered: set[str] = field(default_factory=set)

    def figure(self, name: str, caption: str = "", *, caller: Caller = None) -> Markup:
        figure = _look_up("figure", name, self.results.figures)
        return self.enter("figure", name, caller() if caller else caption, figure)

    def table(
        self,
        name: str,
        caption: str = "",
        *,
        columns: Mapping[str, str] | Sequence[str] | None = None,
        formats: Mapping[str, str] | None = None,
        rows: int | None = None,
        caller: Caller = None,
    ) -> Markup:
        table = _look_up("table", name, self.results.tables)
        known = dict.fromkeys(table["columns"])
        chosen = table["columns"][:MAX_COLUMNS] if columns is None else columns
        heads = chosen if isinstance(chosen, Mapping) else {column: column for column in chosen}
        for column in [*heads, *(formats or {})]:
            _look_up(f'column of "{name}" named', column, known)
        limit = min(MAX_ROWS, MAX_CELLS // max(len(heads), 1)) if rows is None else rows
        shown = list(islice(table_rows(self.folder, table), limit))
        details = {
            "file": table["file"],
            "heads": {column: literal(head) for column, head in heads.items()},
            "cells": {c: _cells(c, [row[c] for row in shown], formats or {}) for c in heads},
            "numeric": {c for c in heads if any(numbers.is_number(row[c]) for row in shown)},
            "rows": (len(shown), table["rows"]),
            "columns": (len(heads), len(known) if columns is None else len(heads)),
            "limit": rows,
            "is_whole": rows is None or not self.is_handout,
        }
        return self.enter("table", name, caller() if caller else caption, details)

    def listing(self, name: str, caption: str = "", *, caller: Caller = None) -> Markup:
        code = highlight(source_of(name, self.code, self.experiment), "python")
        caption = caller() if caller else caption or Markup("The source of `{}`.").format(name)
        return self.enter("listing", name, caption, {"code": code})

    def download(self, name: str, text: str | None = None) -> Markup:
        file = _look_up("table or figure", name, self.results.tables | self.results.figures)["file"]
        self.offered.add(name)
        label = literal(text or file.partition("/")[2])
        return Markup('<a href="{}">{}</a>').format(quote(file), label)

    def enter(self, kind: str, key: str, caption: str, details: Json) -> Markup:
        caption = literal(caption).replace("\n", " ").strip()
        self.entered.append(Exhibit(kind, key, caption, details))
        return marks.exhibit(len(self.entered) - 1)

    def as_names(self) -> Json:
        """The template's `results`: values, tables as lists of rows, and figures."""
        tables = {key: Rows(self, key) for key in self.results.tables}
        return (
            self.results.values | tables | {key: Shown(self, key) for key in self.results.figures}
        )


@dataclass
class Shown:
    """A figure, which shows itself when it is written out."""

    exhibits: Exhibits
    key: str

    def __html__(self) -> str:
        return self.exhibits.figure(self.key)


class Rows(Shown, Sequence[Json]):
    """A table, whose file is read only if the template looks at its rows."""

    def __html__(self) -> str:
        return self.exhibits.table(self.key)

    def __len__(self) -> int:
        return int(self.exhibits.results.tables[self.key]["rows"])

    def __iter__(self) -> Iterator[Json]:
        return iter(self._rows)

    def __getitem__(self, at: Any) -> Any:
        return [row[at] for row in self._rows] if isinstance(at, str) else self._rows[at]

    @cached_property
    def _rows(self) -> list[Json]:
        return list(table_rows(self.exhibits.folder, self.exhibits.results.tables[self.key]))


def _look_up(kind: str, name: str, known: Mapping[str, Any]) -> Any:
    if not isinstance(name, str):
        raise InputError(f"Give the name of the {kind} in quotes.")
    if name not in known:
        raise InputError(f'There is no {kind} "{name}". {nearest(name, known)}')
    return known[name]


def _cells(column: str, values: list[Any], formats: Mapping[str, str]) -> list[str]:
    if column in formats:
        return [numbers.formatted(value, formats[column]) for value in values]
    return list(map(numbers.column_style(column, values), values))
