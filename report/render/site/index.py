"""The index, the history page and the search's data."""

import json
from pathlib import Path

from markupsafe import Markup

from report.project.settings import Settings
from report.render.site import trends
from report.render.site.layout import write_page
from report.results import Json


def write_index(folder: Path, site: Settings, pages: list[Path], history: list[Json]) -> None:
    reports = [json.loads((page / "private/summary.json").read_bytes()) for page in pages]
    common = {"settings": site.public, "site_title": site.title, "has_history": bool(history)}
    write_page(folder / "index.html", "index", **common, reports=reports)
    if history:
        arranged = {"trends": trends.trends(history), "changes": list(trends.changes(history))}
        write_page(folder / "history.html", "history", **common, **arranged, entries=history)
    searched = [[r["name"], Markup(r["title"]).striptags(), r["sections"]] for r in reports]
    (folder / "assets").mkdir()
    # A script, because a page opened from disk may not fetch JSON.
    (folder / "assets/search-index.js").write_text(f"searchIndex = {json.dumps(searched)};")
