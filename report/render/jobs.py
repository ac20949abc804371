"""The jobs that write HTML: reports, markers' keys, the index, the history and the assets."""

import json
import shutil
from pathlib import Path
from typing import Any

from markupsafe import Markup

from report.fonts import font_files
from report.project.files import layers
from report.project.model import Settings
from report.render import listings, maths, trends
from report.render.key import write_key
from report.render.layout import LAYOUT, write_page
from report.render.page import PROSE, Page, write_report
from report.render.templates import sources, template_errors
from report.results import Json, Results


def prepare(**arguments: Any) -> None:
    """Compile and load ahead, so that each fork need not."""
    sources.clear()
    for layout in ("page", "parts", "report", "print", "index"):
        LAYOUT.get_template(f"layout/{layout}.html")
    listings.highlight("pass", "python")
    maths.formula("x", display=False)
    if "template" in arguments:
        PROSE.get_template(Page(**arguments).template_name)


def report(folder: Path, **page: Any) -> None:
    with template_errors():
        write_report(folder, Page(**page))


def key(folder: Path, authors: dict[str, str], results: dict[str, Path]) -> None:
    write_key(folder, authors, {name: Results.load(place) for name, place in results.items()})


def index(folder: Path, site: Settings, pages: list[Path], history: list[Json]) -> None:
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


def assets(folder: Path) -> None:
    files = {f"fonts/{name}.ttf": file for name, file in font_files().items()}
    for static in reversed(layers(Path.cwd(), "templates/static")):
        if static.is_dir():
            files |= {file.relative_to(static).as_posix(): file for file in static.rglob("*")}
    for name, file in files.items():
        if file.is_file() and file.suffix != ".mplstyle" and "/." not in f"/{name}":
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / name)
