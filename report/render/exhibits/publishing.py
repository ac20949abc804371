"""The results that are published with a report."""

import shutil
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path

from report.render.exhibits.catalogue import Catalogue, Stored
from report.render.exhibits.contents import Exhibit, Figure, Table
from report.results import Json, Results, write_table


def publish_results(
    folder: Path,
    catalogue: Catalogue,
    shown: Sequence[Exhibit],
    linked: Collection[str],
    is_handout: bool,
) -> Results:
    """Write results.json and the files that it names. `linked` are files that the prose links.

    A report publishes all of its own results, and what it shows of others'. A handout publishes
    only what it shows: no values, and of a table just the part in view.
    """
    contents = [exhibit.content for exhibit in shown]
    tables = {table.stored.file: table for table in contents[::-1] if isinstance(table, Table)}
    whole = {*linked, *(p.stored.file for c in contents if isinstance(c, Figure) for p in c.panels)}
    if not is_handout:
        whole |= {*tables, *(s.file for s in catalogue.everything.values() if not s.owner)}

    def published(pile: dict[str, Stored]) -> dict[str, Json]:
        entries = {}
        for key, stored in pile.items():
            if stored.file in whole:
                entries[key] = _copy(folder, stored)
            elif stored.file in tables:
                entries[key] = _part(folder, tables[stored.file])
        return entries

    own = catalogue.own
    record = {"versions": own.versions} if is_handout else vars(own)
    piles = {pile: published(getattr(catalogue, pile)) for pile in ("tables", "figures", "files")}
    results = Results(**(record | piles))
    results.save(folder)
    return results


def _copy(folder: Path, stored: Stored) -> Json:
    (folder / stored.file).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(stored.source, folder / stored.file)
    return _entry(stored, stored.entry | {"file": stored.file})


def _part(folder: Path, table: Table) -> Json:
    rows = list(islice(table.stored.rows(), table.chosen_rows))
    columns = {name: [row[name] for row in rows] for name in table.heads}
    return _entry(table.stored, write_table(folder, table.stored.file, columns))


def _entry(stored: Stored, entry: Json) -> Json:
    return entry | ({"from": stored.owner} if stored.owner else {})
