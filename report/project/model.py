"""A project, once it has been read and checked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from report.project.settings import Settings


@dataclass(frozen=True)
class Typed:
    """A parameter from the command line or a roster: text that has yet to be given its type."""

    words: tuple[str, ...]


@dataclass(frozen=True)
class Guard:
    name: str
    min: float | None = None
    max: float | None = None


@dataclass(frozen=True)
class Row:
    """A report's place in a roster."""

    roster: str
    name: str
    authors: tuple[str, ...] = ()
    email: str = ""
    offers: dict[str, str] | None = None
    """Cells by their column's title, which count only if the experiment has such a parameter."""


@dataclass(frozen=True)
class Report:
    """One folder of the site. A page alone has no experiment, and neither has a roster's key."""

    name: str
    experiment: str = ""
    template: str | None = None
    settings: Settings = field(default_factory=Settings)
    params: dict[str, Any] = field(default_factory=dict)
    guards: tuple[Guard, ...] = ()
    uses: tuple[str, ...] = ()
    inputs: tuple[str, ...] | None = None
    """Even an empty list is the user's word that nothing else is read unseen."""
    notebook: Path | None = None
    is_released: bool = False
    keeps_editions: bool = False
    row: Row | None = None
    key_to: str = ""

    # These two depend on whom the site is for.
    is_handout: bool = False
    secret_folder: str = ""

    @property
    def folder(self) -> str:
        return self.secret_folder or self.name

    @property
    def entry(self) -> str:
        """The name of its table in report.toml, by which `uses` knows it."""
        return self.row.roster if self.row else self.name

    def is_in(self, *rosters: str) -> bool:
        return self.row is not None and self.row.roster in rosters


@dataclass(frozen=True)
class Roster:
    """`private` is the user's word on whether its rows are students, if they gave it."""

    name: str
    title: str
    is_class: bool
    private: bool | None = None


@dataclass(frozen=True)
class Project:
    root: Path
    site: Settings
    reports: tuple[Report, ...]
    rosters: tuple[Roster, ...] = ()
    history: Path | None = None
    is_single_run: bool = False

    def named(self, name: str) -> list[Report]:
        """The report of this name, or the rows of this roster."""
        return [report for report in self.reports if name in (report.name, report.entry)]

    @property
    def combined(self) -> list[Report]:
        """The reports in the combined PDF, if there is to be one."""
        listed = [r for r in self.reports if not r.secret_folder and not r.key_to]
        return listed if self.site.combined_pdf else []

    def used_by(self, report: Report) -> list[Report]:
        return [used for name in report.uses for used in self.named(name)]
