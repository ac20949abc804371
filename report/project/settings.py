"""How a document looks and whose it is, as report.toml sets it."""

import datetime
from dataclasses import dataclass, fields, replace
from typing import Self

from report.errors import nearest
from report.project.sections import Section

_PAPERS = ("a4", "letter")


@dataclass(frozen=True)
class Settings:
    """How a document looks and whose it is. A report inherits the site's, but for the title."""

    title: str = ""
    authors: tuple[str, ...] = ()
    course: str = ""
    date: str = ""
    paper: str = "a4"
    language: str = "en"
    anonymous: bool = False
    page_per_task: bool = False

    @property
    def public(self) -> Self:
        """The settings that may be shown: without the authors, if they are to stay unnamed."""
        return replace(self, authors=()) if self.anonymous else self


SETTINGS = [setting.name for setting in fields(Settings)]


def read_settings(section: Section, inherited: Settings) -> Settings:
    authors = section.get("authors", list, str, default=inherited.authors)
    if not all(isinstance(author, str) for author in authors):
        section.refuse("authors must be a list of names in quotes.")
    paper = section.get("paper", str, default=inherited.paper).lower()
    if paper not in _PAPERS:
        section.refuse(f'unknown paper "{paper}". {nearest(paper, _PAPERS)}')
    return Settings(
        title=section.get("title", str, default=inherited.title),
        authors=(authors,) if isinstance(authors, str) else tuple(authors),
        course=section.get("course", str, default=inherited.course),
        date=str(section.get("date", str, datetime.date, default=inherited.date)),
        paper=paper,
        language=section.get("language", str, default=inherited.language),
        anonymous=section.get("anonymous", bool, default=inherited.anonymous),
        page_per_task=section.get("page_per_task", bool, default=inherited.page_per_task),
    )
