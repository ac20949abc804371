"""One report for each row of a roster."""

import re
from dataclasses import replace
from pathlib import Path

from report.errors import InputError, nearest
from report.inputs.grid import read_bytes, read_grid
from report.inputs.layout import find_table
from report.project.model import Key, Report, Typed

MAX_ROWS = 5_000


def read_roster(path: Path, common: Report) -> Key:
    table = find_table(path.name, read_grid(path.name, read_bytes(path)))
    columns = {title.casefold(): cells for title, cells in table.columns.items()}
    if "name" not in columns:
        raise InputError(f'{path.name} has no column "name". {nearest("name", table.columns)}')
    if len(table.row_numbers) > MAX_ROWS:
        raise InputError(f"{path.name} has more rows than the limit of {MAX_ROWS:,}.")

    reports = {}
    seen = {"key": "the marker's key"}
    for at, number in enumerate(table.row_numbers):
        name, place = columns["name"][at], f"{path.name}, row {number}"
        if not re.fullmatch(r"\w[\w.-]*(?<!\.)", name):
            raise InputError(f'{place}: the name "{name}" is unsafe. Use letters, digits, - and _.')
        if other := seen.get(name.casefold()):
            raise InputError(f'{place}: the name "{name}" is a duplicate: {other} has it too.')
        seen[name.casefold()] = f"row {number}"
        listed = columns["authors"][at].split(";") if "authors" in columns else []
        authors = tuple(filter(None, map(str.strip, listed))) or common.settings.authors
        params = {
            title: Typed((cells[at],))
            for title, cells in table.columns.items()
            if cells[at] and title.casefold() not in ("name", "authors")
        }
        reports[name] = replace(
            common,
            name=f"{common.name}-{name}",
            settings=replace(common.settings, authors=authors),
            params=common.params | params,
        )
    title = f"{common.settings.title or common.name}: marker’s key"
    return Key(f"{common.name}-key", replace(common.settings, title=title), reports)
