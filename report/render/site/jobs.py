"""The jobs that write the site around the reports."""

from dataclasses import dataclass
from pathlib import Path

from report.project.settings import Settings
from report.results import Json, Results
from report.workers.job import Job


@dataclass(frozen=True)
class CollectKey(Job):
    host = "pages"
    authors: dict[str, str]
    results: dict[str, Path]

    def perform(self, folder: Path) -> None:
        from report.render.site.key import write_key

        rows = {name: Results.load(place) for name, place in self.results.items()}
        write_key(folder, self.authors, rows)


@dataclass(frozen=True)
class WriteIndex(Job):
    host = "pages"
    site: Settings
    pages: list[Path]
    history: list[Json]

    def perform(self, folder: Path) -> None:
        from report.render.site.index import write_index

        write_index(folder, self.site, self.pages, self.history)


@dataclass(frozen=True)
class CopyAssets(Job):
    host = "pages"

    def perform(self, folder: Path) -> None:
        from report.render.site.assets import copy_assets

        copy_assets(folder)
