"""How a document looks and whose it is, as report.toml sets it."""

import datetime
import re
from dataclasses import dataclass, field, fields, replace
from typing import Self

from report.errors import nearest
from report.project.sections import Section

_PAPERS = ("a4", "letter")
_LENGTH = r"\d{1,3}(\.\d+)?(mm|cm|in|pt)"
_MARGINS = re.compile(rf"{_LENGTH}( +{_LENGTH}){{0,3}}")
_PUBLIC_ADDRESS = re.compile(r"https?://[^\s/?#@]+(/[^\s?#]*)?")
_SITE_ONLY = ("url", "combined_pdf")


@dataclass(frozen=True)
class Settings:
    """How a document looks and whose it is. A report inherits the site's, but for the title."""

    title: str = ""
    authors: tuple[str, ...] = ()
    affiliations: tuple[str, ...] = ()
    """Lines below the authors' names."""
    keywords: tuple[str, ...] = ()
    course: str = ""
    date: str = ""
    anonymous: bool = False

    language: str = "en"
    labels: dict[str, str] = field(default_factory=dict)
    bibliography: tuple[str, ...] = ()
    citation_style: str = ""
    macros: str = ""
    """Definitions in LaTeX, or the name of a .tex file that holds them."""

    paper: str = "a4"
    margins: str = ""
    """One to four lengths, in the order of CSS."""
    cover: bool | None = None
    """None leaves it to the document's length and byline, as it does for `contents`."""
    contents: bool | None = None
    cover_lines: tuple[str, ...] = ()
    logo: bool = False
    page_per_task: bool = False

    url: str = ""
    """The address of the site's root, with its last slash."""
    combined_pdf: bool = False

    @property
    def public(self) -> Self:
        """The settings that may be shown: without what names the authors, if they are anonymous."""
        if not self.anonymous:
            return self
        return replace(self, authors=(), affiliations=(), cover_lines=())


SETTINGS = [setting.name for setting in fields(Settings)]


def read_settings(section: Section, inherited: Settings) -> Settings:
    for key in _SITE_ONLY:
        if key in section.content and section.path != ("site",):
            section.refuse(f"{key} is for the whole site. Move it under [site] in report.toml.")
    return Settings(
        title=section.get("title", str, default=inherited.title),
        authors=section.texts("authors", inherited.authors),
        affiliations=section.texts("affiliations", inherited.affiliations, "lines"),
        keywords=section.texts("keywords", inherited.keywords, "words"),
        course=section.get("course", str, default=inherited.course),
        date=str(section.get("date", str, datetime.date, default=inherited.date)),
        anonymous=section.get("anonymous", bool, default=inherited.anonymous),
        language=section.get("language", str, default=inherited.language),
        labels=inherited.labels | _labels(section),
        bibliography=section.texts("bibliography", inherited.bibliography, "files"),
        citation_style=section.get("citation_style", str, default=inherited.citation_style),
        macros=section.get("macros", str, default=inherited.macros),
        paper=_paper(section, inherited.paper),
        margins=_margins(section, inherited.margins),
        cover=section.get("cover", bool, default=inherited.cover),
        contents=section.get("contents", bool, default=inherited.contents),
        cover_lines=section.texts("cover_lines", inherited.cover_lines, "lines"),
        logo=section.get("logo", bool, default=inherited.logo),
        page_per_task=section.get("page_per_task", bool, default=inherited.page_per_task),
        url=_url(section, inherited.url),
        combined_pdf=section.get("combined_pdf", bool, default=inherited.combined_pdf),
    )


def _labels(section: Section) -> dict[str, str]:
    labels: dict[str, str] = section.get("labels", dict, default={})
    if not all(isinstance(wording, str) for wording in labels.values()):
        section.refuse('labels must be texts in quotes, as in { Figure = "Fig." }.')
    return labels


def _paper(section: Section, inherited: str) -> str:
    paper: str = section.get("paper", str, default=inherited).lower()
    if paper not in _PAPERS:
        section.refuse(f'unknown paper "{paper}". {nearest(paper, _PAPERS)}')
    return paper


def _margins(section: Section, inherited: str) -> str:
    margins: str = section.get("margins", str, default=inherited).strip()
    if margins and not _MARGINS.fullmatch(margins):
        section.refuse('margins must be one to four lengths in mm, cm, in or pt, as in "2cm 3cm".')
    return margins


def _url(section: Section, inherited: str) -> str:
    url: str = section.get("url", str, default=inherited)
    if url and not _PUBLIC_ADDRESS.fullmatch(url):
        section.refuse(
            'url must be the site\'s public address, as in "https://example.org/course/".'
        )
    return url and url.rstrip("/") + "/"
