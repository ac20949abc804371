"""The jobs that write the site around the reports."""

from dataclasses import dataclass, field
from pathlib import Path

from report.project.settings import Settings
from report.results import Json
from report.workers.job import Job


@dataclass(frozen=True)
class CollectKey(Job):
    """`authors`, `results` and `folders`, those in the site, are each by the row's name."""

    host = "pages"
    authors: dict[str, str]
    results: dict[str, Path]
    folders: dict[str, str]
    settings: Settings = field(default_factory=Settings)

    def perform(self, folder: Path) -> None:
        from report.render.site.key import write_key

        write_key(folder, self)


@dataclass(frozen=True)
class RosterEntry:
    """The reports of one roster, which share an entry on the index."""

    name: str
    title: str = ""
    is_class: bool = False
    sheets: dict[str, str] = field(default_factory=dict)
    """Each row's folder by the row's name. Empty where the sheets are unlisted."""
    key: str = ""


@dataclass(frozen=True)
class WriteIndex(Job):
    host = "pages"
    site: Settings
    history: list[Json] = field(default_factory=list)
    summaries: dict[str, Path] = field(default_factory=dict)
    """The summary.json of each listed report, by the name of its folder."""
    rosters: tuple[RosterEntry, ...] = ()
    editions: dict[str, list[str]] = field(default_factory=dict)
    """The files in editions/REPORT/, each named after its time, oldest first."""
    has_combined_pdf: bool = False

    def perform(self, folder: Path) -> None:
        from report.render.site.index import write_index

        write_index(folder, self)


@dataclass(frozen=True)
class MarkOutdated(Job):
    """Copies a published page and its summary, with a notice that a later build failed."""

    host = "pages"
    published: Path
    settings: Settings

    def perform(self, folder: Path) -> None:
        from report.render.site.outdated import mark_outdated

        mark_outdated(folder, self.published, self.settings)


@dataclass(frozen=True)
class CopyAssets(Job):
    host = "pages"

    def perform(self, folder: Path) -> None:
        from report.render.site.assets import copy_assets

        copy_assets(folder)
