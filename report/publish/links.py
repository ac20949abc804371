"""The teacher's private table of each class: whose sheet is at which address."""

import csv
import hashlib
import io

from report.project.model import Project
from report.publish.output import Source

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
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _as_text(cell: str) -> str:
    """Students choose their own display names, and a spreadsheet would run some as formulas."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
