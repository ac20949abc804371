"""Laying reports out on paper."""

import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from PIL import Image
from weasyprint import HTML
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcherResponse

from report.project.settings import Settings
from report.render.pdf.complaints import Complaints, warn_of_borrowed
from report.render.pdf.drawings.placing import Drawings
from report.render.pdf.files import BASE, OwnFiles
from report.render.pdf.jobs import MakePdf
from report.render.pdf.preparing import prepare
from report.results import Json

_OPTIONS = {"pdf_variant": "pdf/ua-1", "presentational_hints": True}
_TOP_OF_PAGE = (0, 0, 0, 0)


@cache
def warm_up() -> None:
    """Load what comes on first use. No text is set: Pango's threads do not survive a fork."""
    Image.preinit()
    URLFetcherResponse("", b"", {"Content-Type": "text/css"})
    HTML(string="<p class=a>&nbsp;</p>")


def write_report(file: Path, report: MakePdf) -> None:
    press = _Press(file, report.assets)
    press.write(press.lay_out(report, report.url or ""))


def write_together(file: Path, reports: Sequence[MakePdf], site: Settings) -> None:
    """A title page lists the reports, whose pages are numbered through from 1."""
    press = _Press(file, reports[0].assets)
    documents, entries, first_page = [], [], 1
    for number, report in enumerate(reports, 1):
        document = press.lay_out(report, report.url or f"{report.name}/", first_page)
        _keep_anchors_apart(document, f"{number}-")
        document.pages[0].anchors[str(number)] = _TOP_OF_PAGE
        documents.append(document)
        entries.append({"title": document.metadata.title, "anchor": number, "page": first_page})
        first_page += len(document.pages)
    whole = press.lay_out_title_page(reports[0], site, entries)
    whole.pages += [page for document in documents for page in document.pages]
    authors = (author for document in documents for author in document.metadata.authors)
    whole.metadata.authors = list(dict.fromkeys(authors))
    press.write(whole)


class _Press:
    """What the documents in one file share."""

    def __init__(self, file: Path, assets: Path) -> None:
        tempfile.tempdir = str(file.parent.parent)  # WeasyPrint would leave copies of the fonts
        self._file, self._assets = file, assets
        self._complaints = Complaints()
        self._fonts, self._drawings = FontConfiguration(), Drawings(assets / "fonts")

    def lay_out(self, report: MakePdf, base: str, first_page: int = 1) -> Any:
        """Links to the report's own files start from `base`."""
        files = OwnFiles(report, self._drawings)
        numbering = f"<style>@page :first {{ counter-reset: page {first_page} }}</style></head>"
        return self._rendered(files.page().replace("</head>", numbering, 1), files, base)

    def lay_out_title_page(self, first: MakePdf, site: Settings, entries: list[Json]) -> Any:
        from report.render.language.language import Language
        from report.render.site.layout import load_layout

        layout = load_layout("combined", Language(site.language, site.labels))
        source = layout.render(settings=site, entries=entries, assets=f"{BASE}assets")
        return self._rendered(source, OwnFiles(first, self._drawings), "")

    def _rendered(self, source: str, files: OwnFiles, base: str) -> Any:
        parsed = HTML(string=source, url_fetcher=files)
        prepare(parsed.etree_element)
        document = parsed.render(self._fonts, **_OPTIONS)
        for page in document.pages:
            page.links = [
                (kind, urljoin(base, target) if kind == "external" else target, area, box)
                for kind, target, area, box in page.links
                if box.element_tag == "a"  # each element in a link repeats it, untagged
            ]
        return document

    def write(self, document: Any) -> None:
        document.write_pdf(
            self._file, finisher=lambda _, pdf: self._drawings.place(pdf), **_OPTIONS
        )
        self._complaints.report()
        warn_of_borrowed({font.family for font in document.fonts.values()}, self._assets)


def _keep_anchors_apart(document: Any, prefix: str) -> None:
    for page in document.pages:
        page.anchors = {prefix + name: place for name, place in page.anchors.items()}
        page.links = [
            (kind, prefix + target if kind == "internal" else target, *rest)
            for kind, target, *rest in page.links
        ]
