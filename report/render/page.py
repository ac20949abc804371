"""One report's folder: its page, its downloads, and the page that the PDF is made from."""

import json
import re
import shutil
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from markupsafe import Markup, escape

from report.project.files import project_file
from report.project.model import Settings
from report.render import templates
from report.render.dialect import Prose
from report.render.document import Document, split_lead
from report.render.exhibits import Exhibits
from report.render.layout import LAYOUT, write_page
from report.render.links import Links
from report.render.markdown import spoken, without_links
from report.results import Json, Results, save_table, table_rows

PROSE = Prose()


@dataclass(frozen=True)
class Page:
    name: str
    experiment: str
    template: str | None
    settings: Settings
    site_title: str
    results: Path
    is_handout: bool
    has_pdf: bool

    @property
    def template_name(self) -> str:
        usual = f"{self.experiment}.md"
        has_usual = project_file(f"templates/{usual}").is_file()
        return self.template or (usual if has_usual else "_results.md")


def write_report(folder: Path, page: Page) -> None:
    results = Results.load(page.results)
    code = json.loads((page.results / "code.json").read_bytes())
    exhibits = Exhibits(results, page.results, code["files"], page.experiment, page.is_handout)
    settings = replace(page.settings, authors=()) if page.settings.anonymous else page.settings
    about = vars(settings) | {"summary": code["summary"], "published": results}
    source = _prose(page, exhibits, about)
    document = Document(source, exhibits, LAYOUT.get_template("layout/parts.html").module)

    files = [entry["file"] for entry in (results.tables | results.figures).values()]
    links = Links({"results.json", "index.html", f"{page.name}.pdf", *files})
    on_screen, on_paper = (links.resolve(document.body(paper)) for paper in (False, True))
    if page.is_handout:
        results = _without_answers(folder, document, exhibits, links.used)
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
    summary = _summary(page, document, title, on_screen) | {"authors": settings.authors}
    (folder / "private/summary.json").write_text(json.dumps(summary))


def _prose(page: Page, exhibits: Exhibits, about: Json) -> str:
    functions = ("figure", "table", "listing", "ref", "download")
    templates.names.update(
        {name: getattr(exhibits, name) for name in functions},
        results=exhibits.as_names(),
        params=exhibits.results.params,
        report=about,
        handout=page.is_handout,
    )
    PROSE.globals.update(templates.names)  # so that imported macros see them too
    with templates.template_errors():
        return PROSE.get_template(page.template_name).render()


def _without_answers(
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


def _copy_files(folder: Path, source: Path, results: Results, attached: dict[str, Path]) -> None:
    results.save(folder)
    entries = (results.tables | results.figures).values()
    for name, file in ({e["file"]: source / e["file"] for e in entries} | attached).items():
        if not (folder / name).exists():
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, folder / name)


def _summary(page: Page, document: Document, title: Markup, body: str) -> Json:
    """What the index and the search need to know."""
    paragraph = re.search(r"<p>(.*?)</p>", body, re.DOTALL)
    headline = without_links(paragraph[1]) if paragraph else ""
    headline = re.sub(r'<img (?!class="maths")[^>]*>', "", headline)
    figure = next((exhibit.details for exhibit in document.shown if exhibit.kind == "figure"), None)
    pieces = re.split(r"<h[2-6] data-section .*?</h[2-6]>", body, flags=re.DOTALL)
    places = [("", ""), *((spoken(h.html), h.anchor) for h in document.headings)]
    texts = [spoken(re.sub(r"</t[dh]>", " ", piece)) for piece in pieces]
    return {
        "name": page.name,
        "title": title,
        "headline": headline,
        "figure": figure,
        "has_pdf": page.has_pdf,
        "sections": [[*place, text] for place, text in zip(places, texts, strict=False)],
    }
