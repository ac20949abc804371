"""One report's folder: its page, its downloads, and the page that the PDF is made from."""

import json
import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from report.project.settings import Settings
from report.render.document.document import Context, Document
from report.render.document.jobs import WritePage
from report.render.document.links import Links
from report.render.exhibits import listings
from report.render.exhibits.catalogue import Catalogue
from report.render.exhibits.exhibits import Exhibits
from report.render.exhibits.publishing import publish_results
from report.render.language.language import Language
from report.render.language.values import as_typed
from report.render.site.layout import load_layout, write_page
from report.render.site.summary import summarise
from report.render.source.dialect import Prose
from report.render.source.front_matter import read_front_matter
from report.render.source.literal import as_text
from report.render.source.passages import Passage, Place, Ready
from report.render.source.phrase import Phrase
from report.render.source.templates import FOLDER, read_template
from report.results import Json


def warm_up() -> None:
    """Compile and load ahead, so that each fork need not."""
    language = Language()
    language.show(1.5)
    for layout in ("page", "exhibits", "report", "print", "index"):
        load_layout(layout, language)
    listings.highlight("pass", "python")
    Document([Passage.at("$x$", Place("", 1))], Context())


def write_report(folder: Path, page: WritePage) -> None:
    """From a template."""
    name = page.template_name
    front = read_front_matter(read_template(name), FOLDER + name)
    settings = front.settings(page.settings, page.site).public
    language = Language(settings.language, settings.labels)
    code = json.loads((page.results / "code.json").read_bytes())
    exhibits = _exhibits(page, code.get("files", {}), language)
    published = exhibits.catalogue.own
    about = vars(settings) | {"summary": code.get("summary", ""), "published": published}
    prose = Prose(language, _names(page, exhibits, language, about))

    filled = {key: prose.fill(text, place) for key, text, place in front.texts()}
    if "date" in filled and settings.date == front.entries["date"].value:
        settings = replace(settings, date=as_text(filled["date"].text))
    titles = [filled[key] for key in ("title", "subtitle") if key in filled]
    title = Passage.at(": ".join(t.text for t in titles), titles[0].places[0]) if titles else None
    parts = [*([filled["abstract"]] if "abstract" in filled else []), prose.passage(name)]
    context = _context(page, settings, language, exhibits, prose.sources.values())
    context = replace(
        context, title=title, uncited=filled.get("nocite"), numbers_sections=front.numbers_sections
    )
    _publish(folder, page, Document(parts, context), context, exhibits)


def write_document(
    folder: Path,
    page: WritePage,
    parts: Sequence[Passage | Ready],
    files: Mapping[str, Path] = {},
    pasted: Mapping[tuple[str, str], str] = {},
) -> None:
    """From a notebook's cells. `files` are those that its finished HTML names."""
    settings = page.settings.public
    language = Language(settings.language, settings.labels)
    exhibits = _exhibits(page, {}, language)
    context = _context(page, settings, language, exhibits, ())
    context = replace(context, numbers_sections=False, has_lead=False)
    context.links.attached.update(files)
    context.links.pasted = pasted
    _publish(folder, page, Document(parts, context), context, exhibits)


def _exhibits(page: WritePage, code: dict[str, str], language: Language) -> Exhibits:
    catalogue = Catalogue.open(page.results, page.used)
    return Exhibits(catalogue, code, page.experiment, page.is_handout, language)


def _names(page: WritePage, exhibits: Exhibits, language: Language, about: Json) -> Json:
    """What a template can see."""
    return exhibits.names() | {
        "params": as_typed(exhibits.catalogue.own.params),
        "language": language,
        "previous": page.previous,
        "report": about,
        "handout": page.hides_solutions,
    }


def _context(
    page: WritePage,
    settings: Settings,
    language: Language,
    exhibits: Exhibits,
    templates: Collection[str],
) -> Context:
    files = [stored.file for stored in exhibits.catalogue.everything.values()]
    own = {"results.json", "index.html", f"{page.name}.pdf", *files}
    links = Links(own, page.pages, page.results / "written", templates, page.is_handout)
    return Context(settings, language, links, exhibits.entered, page.hides_solutions)


def _publish(
    folder: Path,
    page: WritePage,
    document: Document,
    context: Context,
    exhibits: Exhibits,
) -> None:
    settings, links = context.settings, context.links
    results = publish_results(
        folder, exhibits.catalogue, document.shown, links.used, page.is_handout
    )
    for name, file in links.attached.items():
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / name)

    title = _title(page, document)
    common = {
        "page": page,
        "settings": settings,
        "site_title": page.site.title,
        "title": title,
        "lead": document.lead,
        "headings": document.headings,
        "results": results,
    }
    for layout, name in (("report", "index.html"), ("print", "private/print.html")):
        body = document.body(on_paper=layout == "print")
        write_page(folder / name, layout, context.language, body=body, **common)
    card = {
        "name": page.name,
        "title": title.unlinked,
        "plain_title": title.readable,
        "authors": settings.authors,
        "has_pdf": page.has_pdf,
    }
    (folder / "private/summary.json").write_text(json.dumps(card | summarise(document)))
    crossing = {"anchors": document.anchors, "links": links.to_pages}
    (folder / "private/links.json").write_text(json.dumps(crossing))


def _title(page: WritePage, document: Document) -> Phrase:
    if document.title and not page.settings.title:
        return document.title
    name = page.notebook.stem if page.notebook else (page.experiment or page.name).replace("-", " ")
    words = name.replace("_", " ")
    return Phrase.of(page.settings.title or words[:1].upper() + words[1:])
