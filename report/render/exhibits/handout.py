"""The part of a report's results that a handout may publish."""

from itertools import islice
from pathlib import Path

from report.render.document.document import Document
from report.render.exhibits.exhibits import Exhibits
from report.results import Results, save_table, table_rows


def without_answers(
    folder: Path, document: Document, exhibits: Exhibits, linked: set[str]
) -> Results:
    """Only what the handout itself shows: no values, and of a table just the part in view."""
    everything = exhibits.results
    figures = {key: entry for key, entry in everything.figures.items() if entry["file"] in linked}
    tables = {key: everything.tables[key] for key in exhibits.offered & everything.tables.keys()}
    for exhibit in document.shown:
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
