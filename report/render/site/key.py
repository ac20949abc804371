"""A marker's key: for each row of a roster, what it was given and what it found."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from report.render.language.columns import FOR_MARKING
from report.render.language.language import MOST_ITEMS, Language
from report.render.language.values import as_typed, is_number
from report.render.site.jobs import CollectKey
from report.results import Json, Results, file_stems, save_code, save_table, table_rows

MOST_ROWS_OF_AN_ANSWER = 50
"""A longer table is data rather than an answer, and the key only links to it."""

MOST_ROWS_PRINTED = 1_000
"""Of everyone's answers to one table. More are only in the file."""

Columns = dict[str, list[Any]]


def write_key(folder: Path, key: CollectKey) -> None:
    """Each table goes into a file whole, and into the value `_shown` as _key.md prints it."""
    language = Language(key.settings.language, key.settings.labels)
    rows = {name: Results.load(place) for name, place in key.results.items()}
    values, given = _values(key, rows)
    answers = {name: _stacked(name, key, rows) for name in _answer_tables(rows)}

    tables = {"key": values} | {f"key-{name}": columns for name, columns in answers.items()}
    stems = file_stems(tables)
    entries = {n: save_table(folder, stems[n], [*t], [*t.values()]) for n, t in tables.items()}

    typed = {
        name: as_typed(cells, name) if name in given else cells for name, cells in values.items()
    }
    shown = {
        "lead": language.label(
            "The results of {count} reports, with the parameters in which they differ.",
            count=len(rows),
        ),
        "columns": _printed(typed, key, language) + _links_to_tables(key, rows, language),
        "answers": [
            [name, _printed(columns, key, language)]
            for name, columns in answers.items()
            if len(columns["name"]) <= MOST_ROWS_PRINTED
        ],
    }
    Results(values={"_shown": shown}, tables=entries).save(folder)
    save_code(folder)


def _values(key: CollectKey, rows: dict[str, Results]) -> tuple[Columns, set[str]]:
    """The key's columns, and the names of those that are parameters."""
    columns = _owners(key, list(rows))
    for name, cells in _by_column([row.params for row in rows.values()]).items():
        if any(cell != cells[0] for cell in cells):
            _add(columns, name, cells, "parameter")
    given = set(columns)
    for name, cells in _by_column([row.findings for row in rows.values()]).items():
        _add(columns, name, cells, "result")
    return columns, given


def _owners(key: CollectKey, rows: list[str]) -> Columns:
    """The columns that say whose a line is."""
    if not _names_people(key):
        return {"name": rows}
    return {"name": rows, "authors": [key.authors[row] for row in rows]}


def _names_people(key: CollectKey) -> bool:
    """Authors whom all rows share are the site's."""
    are_shared = len(key.authors) > 1 and len(set(key.authors.values())) == 1
    return any(key.authors.values()) and not are_shared


def _add(columns: Columns, name: str, cells: list[Any], kind: str) -> None:
    if columns.get(name) != cells:
        columns[f"{name} ({kind})" if name in columns else name] = cells


def _table_names(rows: dict[str, Results]) -> list[str]:
    return list({name: None for row in rows.values() for name in row.tables if name[:1] != "_"})


def _answer_tables(rows: dict[str, Results]) -> list[str]:
    def longest(name: str) -> int:
        return max(int(row.tables[name]["rows"]) for row in rows.values() if name in row.tables)

    return [name for name in _table_names(rows) if 0 < longest(name) <= MOST_ROWS_OF_AN_ANSWER]


def _stacked(table: str, key: CollectKey, rows: dict[str, Results]) -> Columns:
    """Everyone's table of this name, one below the other."""
    lines = [
        (name, line)
        for name, row in rows.items()
        if table in row.tables
        for line in table_rows(key.results[name], row.tables[table])
    ]
    columns = _owners(key, [name for name, _ in lines])
    for name, cells in _by_column([line for _, line in lines]).items():
        _add(columns, name, cells, "result")
    return columns


def _by_column(rows: list[Json]) -> Columns:
    names = {name: None for row in rows for name in row}
    return {name: [row.get(name) for row in rows] for name in names}


def _printed(columns: Columns, key: CollectKey, language: Language) -> list[Json]:
    """The first column stays in view, so it names the person, where each row has its own."""
    rows = columns["name"]
    if _names_people(key):
        others = {name: cells for name, cells in columns.items() if name != "authors"}
        columns = {"authors": [key.authors[row] or row for row in rows], **others}
    printed = [
        _column(name, _texts(name, cells, language), is_numeric=any(map(is_number, cells)))
        for name, cells in columns.items()
    ]
    printed[0]["links"] = [_address(key, row, "index.html") for row in rows]
    return printed


def _texts(name: str, cells: list[Any], language: Language) -> list[str]:
    def text(cell: Any) -> str:
        if not isinstance(cell, list):
            return style(cell)
        items = zip(cell, _texts(name, cell[:MOST_ITEMS], language), strict=False)
        texts = [f"({text})" if isinstance(item, list) else text for item, text in items]
        return language.joined(texts, has_numbers=True, left_out=len(cell) - MOST_ITEMS)

    style = language.column_style(name, cells, FOR_MARKING)
    return [*map(text, cells)]


def _links_to_tables(key: CollectKey, rows: dict[str, Results], language: Language) -> list[Json]:
    def column(name: str) -> Json:
        tables = {row: results.tables.get(name) for row, results in rows.items()}
        sizes = [t and language.label("{count} rows", count=t["rows"]) for t in tables.values()]
        links = [table and _address(key, row, table["file"]) for row, table in tables.items()]
        return _column(name, [*map(language.show, sizes)], is_numeric=True) | {"links": links}

    return [*map(column, _table_names(rows))]


def _column(head: str, cells: list[str], is_numeric: bool) -> Json:
    return {"head": head, "cells": cells, "is_numeric": is_numeric, "links": []}


def _address(key: CollectKey, row: str, file: str) -> str:
    return quote(f"../{key.folders[row]}/{file}")
