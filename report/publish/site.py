"""What a site is made of, and putting it in place along with the records of its build."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from report.cache.runner import Done
from report.errors import InputError
from report.project.audience import Audience
from report.project.model import Project, Report
from report.publish import links
from report.publish.editions import Editions, open_editions
from report.publish.history import History
from report.publish.output import Output, Source
from report.publish.transaction import Transaction
from report.results import Json

# Published, so that a later build can list the report on the index without building it.
_SUMMARY = ".summary.json"


@dataclass(frozen=True)
class Part:
    """A report's files, by their names in the site. One that is kept as published has no `page`."""

    report: Report
    results: Path
    files: dict[str, Source]
    page: Path | None = None

    @property
    def summary(self) -> Path | None:
        source = self.files.get(f"{self.report.folder}/{_SUMMARY}")
        return source.content if source and isinstance(source.content, Path) else None

    @property
    def pdf(self) -> Source | None:
        return self.files.get(f"{self.report.folder}/{self.report.folder}.pdf")

    def including(self, done: Done) -> "Part":
        return replace(self, files=self.files | site_files(done, f"{self.report.folder}/"))


@dataclass(frozen=True)
class Records:
    """What the project keeps of its builds. `timeline` is the part of the history on the site."""

    history: History
    timeline: list[Json]
    editions: Editions


def site_files(done: Done, prefix: str = "") -> dict[str, Source]:
    published = {name: name for name in done.files if not name.startswith("private/")}
    if "private/summary.json" in done.files:
        published[_SUMMARY] = "private/summary.json"
    return {prefix + to: Source(done.folder / at, done.files[at]) for to, at in published.items()}


def open_site(
    project: Project, folder: Path, audience: Audience, overwrite: bool, is_draft: bool
) -> Output:
    folder = folder.resolve()
    for name in ("templates", "experiments"):
        if folder.is_relative_to(project.root / name):
            raise InputError(
                f"The site cannot go in {name}/, which it is made from. Choose another folder."
            )
    command = f"run {project.reports[0].name}" if project.is_single_run else "build"
    site = Output.open(folder, project.root, command, audience, overwrite or is_draft)
    return replace(site, is_draft=is_draft)


def as_published(reports: Iterable[Report], site: Output) -> dict[str, Part]:
    """Those of these reports that the site already holds."""
    parts = (Part(r, site.folder / r.folder, site.published(r.folder)) for r in reports)
    return {
        part.report.name: part for part in parts if f"{part.report.folder}/index.html" in part.files
    }


def open_records(project: Project, parts: list[Part], history: History, site: Output) -> Records:
    """With this build's additions. What is hidden from the audience enters none of them."""
    whole = {part.report.name: part for part in parts if not part.report.is_handout}
    results = {name: part.results for name, part in whole.items() if part.report.experiment}
    if results and not site.is_draft:
        history = history.updated(results)
    timeline = history.timeline(None if site.audience is Audience.AUTHOR else results)
    pdfs = {name: part.pdf for name, part in whole.items() if part.report.keeps_editions}
    return Records(history, timeline, open_editions(project.root, pdfs))


def publish(
    project: Project, files: dict[str, Source], site: Output, records: Records
) -> list[str]:
    """All of it or nothing. Returns the names of the site's files that changed."""
    with Transaction() as transaction:
        records.editions.save(site, transaction)
        secret = frozenset(filter(None, (report.secret_folder for report in project.reports)))
        changed = site.update(files, transaction, secret)
        if not site.is_draft and (tables := links.link_tables(project)):
            folder = (project.root / links.FOLDER).resolve()
            private = Output.open(folder, project.root, "build", Audience.AUTHOR, site.overwrite)
            private.update(tables, transaction)
        if records.history.file and records.history.new:
            transaction.append(records.history.file, records.history.save)
        transaction.commit()
    return [name for name in changed if not name.endswith(_SUMMARY)]
