"""The teacher's private table of each class: whose sheet is at which address."""

import csv
import hashlib
import io

from report.project.model import Project
from report.publish.output import Source
from report.results.tables import guarded

FOLDER = "private-links"


def link_tables(project: Project) -> dict[str, Source]:
    tables: dict[str, list[list[str]]] = {}
    for sheet in project.reports:
        if sheet.row and sheet.secret_folder:
            authors, link = "; ".join(sheet.row.authors), f"{project.site.url}{sheet.folder}/"
            rows = tables.setdefault(sheet.row.roster, [["name", "authors", "email", "link"]])
            rows.append([sheet.row.name, authors, sheet.row.email, link])
    files = {f"{roster}.csv": _as_csv(rows) for roster, rows in tables.items()}
    files |= {".gitignore": b"*\n"} if files else {}
    return {name: Source(data, hashlib.sha256(data).hexdigest()) for name, data in files.items()}


def _as_csv(rows: list[list[str]]) -> bytes:
    """Students choose their own display names, so a cell may look like a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(map(guarded, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents
