"""The part of a report's results that a handout may publish."""

from itertools import islice
from pathlib import Path

from report.render.exhibits.exhibits import Exhibit, Exhibits
from report.results import Results, save_table, table_rows


def without_answers(
    folder: Path, shown: list[Exhibit], exhibits: Exhibits, linked: set[str]
) -> Results:
    """Only what the handout itself shows: no values, and of a table just the part in view."""
    everything = exhibits.results
    linked = linked | {exhibit.details["file"] for exhibit in shown if exhibit.kind == "figure"}
    figures = {key: entry for key, entry in everything.figures.items() if entry["file"] in linked}
    tables = {key: entry for key, entry in everything.tables.items() if entry["file"] in linked}
    for exhibit in shown:
        if exhibit.kind == "table" and exhibit.key not in tables:
            whole, names = everything.tables[exhibit.key], list(exhibit.details["heads"])
            rows = list(islice(table_rows(exhibits.folder, whole), exhibit.details["limit"]))
            columns = [[row[name] for row in rows] for name in names]
            tables[exhibit.key] = save_table(folder, Path(whole["file"]).stem, names, columns)
    tables = {
        key: tables.get(key, whole)
        for key, whole in everything.tables.items()
        if key in tables or whole["file"] in linked
    }
    return Results(tables=tables, figures=figures, versions=everything.versions)
