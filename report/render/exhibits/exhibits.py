"""The functions with which a template shows figures, tables and listings."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from report.errors import InputError
from report.render.exhibits import listings
from report.render.exhibits.catalogue import Catalogue, Stored
from report.render.exhibits.contents import Exhibit, Figure, Listing, Panel, Table
from report.render.language.language import Language
from report.render.language.values import is_number, with_identifiers
from report.render.source import marks
from report.render.source.literal import literal
from report.results import Json, look_up

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 100, 200, 4_000
Caller = Callable[[], str] | None
_LENGTH = re.compile(r"\d{1,4}(\.\d+)?(%|px|mm|cm|in|pt|em)")


@dataclass
class Exhibits:
    """Each function enters an exhibit here, and leaves a mark in the text where it belongs."""

    catalogue: Catalogue
    code: dict[str, str]
    experiment: str
    is_handout: bool
    language: Language
    entered: list[Exhibit] = field(default_factory=list)

    def names(self) -> Json:
        """What a template sees of the results."""
        functions = (self.figure, self.table, self.listing, self.download)
        return {function.__name__: function for function in functions} | {
            "results": self._results()
        }

    def figure(
        self,
        name: str | Sequence[str],
        caption: str = "",
        *,
        width: str | None = None,
        captions: Mapping[str, str] | None = None,
        caller: Caller = None,
    ) -> Markup:
        keys = list(name) if isinstance(name, list | tuple) and name else [name]
        stored = {str(key): look_up("figure", key, self.catalogue.figures) for key in keys}
        for key in captions or {}:
            look_up("panel", key, stored)
        if width is not None and not _LENGTH.fullmatch(str(width)):
            raise InputError(f'The width {width!r} is no length such as "50%", "8cm" or "300px".')
        panels = [Panel(stored[key], self._markdown((captions or {}).get(key))) for key in stored]
        return self._enter(next(iter(stored)), caption, caller, Figure(panels, width or ""))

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
        stored = look_up("table", name, self.catalogue.tables)
        known = dict.fromkeys(stored.entry["columns"])
        chosen = stored.entry["columns"][:MAX_COLUMNS] if columns is None else columns
        heads = chosen if isinstance(chosen, Mapping) else {column: column for column in chosen}
        for column in [*heads, *(formats or {})]:
            look_up(f'column of "{name}" named', column, known)
        if rows is not None and (not isinstance(rows, int) or rows < 0):
            raise InputError(f"rows={rows!r} is no number of rows.")
        limit = min(MAX_ROWS, MAX_CELLS // max(len(heads), 1)) if rows is None else rows
        table = Table(
            stored,
            {column: self._markdown(head) for column, head in heads.items()},
            min(limit, stored.entry["rows"]),
            has_chosen_columns=columns is not None,
            chosen_rows=rows,
            links_the_rest=rows is None or not self.is_handout,
        )
        if stored.entry.get("has_layout") and columns is None and not formats:
            layout = _first_rows(whole := stored.layout(), limit)
            count = stored.entry["rows"] if layout == whole else table.rows
            table = replace(table, layout=layout, rows=count)
        else:
            table = self._with_cells(table, formats or {})
        return self._enter(name, caption, caller, table)

    def listing(self, name: str, caption: str = "", *, caller: Caller = None) -> Markup:
        if not isinstance(name, str):
            raise InputError("Give the name of the function or file in quotes.")
        code = listings.listing_of(name, self.code, self.experiment)
        usual = Markup(self.language.label("The source of {name}.", name=f"`{literal(name)}`"))
        return self._enter(name, caption or usual, caller, Listing(code))

    def download(self, name: str, text: str | None = None) -> Markup:
        file = look_up("table, figure or file", name, self.catalogue.everything).file
        label = literal(text or PurePosixPath(file).name, self.language)
        return Markup('<a href="{}">{}</a>').format(quote(file), label)

    def _enter(
        self, key: str, caption: str, caller: Caller, content: Figure | Table | Listing
    ) -> Markup:
        self.entered.append(Exhibit(key, self._markdown(caller() if caller else caption), content))
        return marks.exhibit(len(self.entered) - 1)

    def _markdown(self, words: object) -> str:
        """In every caption and head, what the author typed is Markdown, and values are text."""
        return (
            "" if words is None else str(literal(words, self.language)).replace("\n", " ").strip()
        )

    def _with_cells(self, table: Table, formats: Mapping[str, str]) -> Table:
        rows = list(islice(table.stored.rows(), table.rows))
        values = {name: [row[name] for row in rows] for name in table.heads}
        cells = {
            name: [self.language.formatted(value, formats[name]) for value in column]
            if name in formats
            else list(map(self.language.column_style(name, column), column))
            for name, column in values.items()
        }
        numeric = frozenset(name for name, column in values.items() if any(map(is_number, column)))
        return replace(table, cells=cells, numeric=numeric)

    def _results(self) -> Json:
        """Values, tables as lists of rows, and figures and files that show themselves."""
        catalogue = self.catalogue
        results: Json = with_identifiers(catalogue.own.values)
        for name, values in catalogue.used_values.items():
            if name in results or name in catalogue.everything:
                raise InputError(f'"{name}" names both a result and a report in uses. Rename one.')
            results[name] = with_identifiers(values)
        shown = {key: Shown(self.figure, key) for key in catalogue.figures}
        shown |= {key: Shown(self.download, key) for key in catalogue.files}
        shown |= {key: Rows(self.table, key, stored) for key, stored in catalogue.tables.items()}
        for key, stored in catalogue.everything.items():
            home, inner = results, key
            if stored.owner:
                home = _values_of(stored.owner, results, catalogue.used_values)
                inner = key.removeprefix(f"{stored.owner}.")
            home.setdefault(inner, shown[key])  # a matrix stays a list of lists
        return results


@dataclass
class Shown:
    """A result that shows itself when it is written out."""

    show: Callable[[str], Markup]
    key: str

    def __html__(self) -> str:
        return self.show(self.key)


@dataclass
class Rows(Shown, Sequence[Json]):
    """A table, whose file is read only if the template looks at its rows."""

    _stored: Stored

    def __len__(self) -> int:
        return int(self._stored.entry["rows"])

    def __iter__(self) -> Iterator[Json]:
        return iter(self._rows)

    def __getitem__(self, at: Any) -> Any:
        return [row[at] for row in self._rows] if isinstance(at, str) else self._rows[at]

    @cached_property
    def _rows(self) -> list[Json]:
        return list(map(with_identifiers, self._stored.rows()))


def _values_of(owner: str, results: Json, used: Iterable[str]) -> Json:
    """`owner` is a report, or `roster.row`. Each of those names may hold dots of its own."""
    name = max((name for name in used if f"{owner}.".startswith(f"{name}.")), key=len)
    values: Json = results[name] if name == owner else results[name][owner[len(name) + 1 :]]
    return values


def _first_rows(layout: list[Json], count: int) -> list[Json]:
    def cut(column: Json) -> Json:
        return column | {part: column[part][:count] for part in ("cells", "styles")}

    return [{"columns": [*map(cut, b["columns"])]} if "columns" in b else b for b in layout]
