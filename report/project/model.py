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
class Report:
    name: str
    experiment: str
    template: str | None = None
    settings: Settings = field(default_factory=Settings)
    params: dict[str, Any] = field(default_factory=dict)
    guards: tuple[Guard, ...] = ()


@dataclass(frozen=True)
class Key:
    """The marker's key to the reports of one roster, which it holds by their rows' names."""

    name: str
    settings: Settings
    rows: dict[str, Report]


@dataclass(frozen=True)
class Project:
    root: Path
    site: Settings
    reports: tuple[Report, ...]
    keys: tuple[Key, ...] = ()
    history: Path | None = None

    @property
    def names(self) -> list[str]:
        return [report.name for report in self.reports] + [key.name for key in self.keys]
