"""A marker's key: for each row of a roster, what it was given and what it found."""

import json
from pathlib import Path

from report.render.language.numbers import show
from report.results import Results, save_table


def write_key(folder: Path, authors: dict[str, str], rows: dict[str, Results]) -> None:
    columns: dict[str, list[object]] = {"name": list(rows)}
    if any(authors.values()):
        columns["authors"] = [authors.get(name) for name in rows]
    params = _by_column([row.params for row in rows.values()])
    columns |= {name: cells for name, cells in params.items() if any(c != cells[0] for c in cells)}
    for name, cells in _by_column([row.findings for row in rows.values()]).items():
        if columns.get(name) != cells:
            columns[f"{name} (result)" if name in columns else name] = cells
    table = save_table(folder, "key", list(columns), list(columns.values()))
    Results(tables={"key": table}).save(folder)
    (folder / "code.json").write_text(json.dumps({"summary": "", "files": {}}))


def _by_column(rows: list[dict[str, object]]) -> dict[str, list[object]]:
    names = {name: None for row in rows for name in row}
    return {name: [_cell(row.get(name)) for row in rows] for name in names}


def _cell(value: object) -> object:
    return show(value, most=20) if isinstance(value, list) else value
