"""One report's folder: its page, its downloads, and the page that the PDF is made from."""

import json
import shutil
from pathlib import Path

from markupsafe import escape

from report.render.document.document import Document, split_lead
from report.render.document.jobs import WritePage
from report.render.document.links import Links
from report.render.exhibits import listings
from report.render.exhibits.exhibits import Exhibits
from report.render.exhibits.handout import without_answers
from report.render.maths import formulas
from report.render.site.layout import LAYOUT, write_page
from report.render.site.summary import summarise
from report.render.source import templates
from report.render.source.dialect import Prose
from report.results import Json, Results

PROSE = Prose()


def warm_up() -> None:
    """Compile and load ahead, so that each fork need not."""
    for layout in ("page", "parts", "exhibits", "report", "print", "index"):
        LAYOUT.get_template(f"layout/{layout}.html")
    listings.highlight("pass", "python")
    formulas.formula("x", display=False)


def write_report(folder: Path, page: WritePage) -> None:
    results = Results.load(page.results)
    code = json.loads((page.results / "code.json").read_bytes())
    exhibits = Exhibits(results, page.results, code["files"], page.experiment, page.is_handout)
    settings = page.settings.public
    about = vars(settings) | {"summary": code["summary"], "published": results}
    source = _prose(page, exhibits, about)
    macros = (LAYOUT.get_template(f"layout/{name}.html").module for name in ("parts", "exhibits"))
    document = Document(source, exhibits, *macros)

    files = [entry["file"] for entry in (results.tables | results.figures).values()]
    links = Links({"results.json", "index.html", f"{page.name}.pdf", *files})
    on_screen, on_paper = (links.resolve(document.body(paper)) for paper in (False, True))
    if page.is_handout:
        results = without_answers(folder, document, exhibits, links.used)
    _copy_files(folder, page.results, results, links.attached)

    untitled = page.experiment.replace("_", " ").replace("-", " ").capitalize()
    title = escape(settings.title or document.title or untitled)
    common = {"page": page, "settings": settings, "title": title, "headings": document.headings}
    common["site_title"] = page.site_title
    for layout, name, body in (
        ("report", "index.html", on_screen),
        ("print", "private/print.html", on_paper),
    ):
        lead, rest = split_lead(body)
        write_page(folder / name, layout, **common, lead=lead, body=rest, results=results)
    card = {"name": page.name, "title": title, "authors": settings.authors, "has_pdf": page.has_pdf}
    (folder / "private/summary.json").write_text(json.dumps(card | summarise(document, on_screen)))


def _prose(page: WritePage, exhibits: Exhibits, about: Json) -> str:
    functions = ("figure", "table", "listing", "ref", "download")
    templates.names.update(
        {name: getattr(exhibits, name) for name in functions},
        results=exhibits.as_names(),
        params=exhibits.results.params,
        report=about,
        handout=page.is_handout,
    )
    PROSE.globals.update(templates.names)  # so that imported macros see them too
    return PROSE.get_template(page.template_name).render()


def _copy_files(folder: Path, source: Path, results: Results, attached: dict[str, Path]) -> None:
    results.save(folder)
    entries = (results.tables | results.figures).values()
    for name, file in ({e["file"]: source / e["file"] for e in entries} | attached).items():
        if not (folder / name).exists():
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, folder / name)
