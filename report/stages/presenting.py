"""The stages that take results to pages, PDFs and the site around them."""

import json
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from report.cache.runner import Done, Runner, Step
from report.project.audience import Audience
from report.project.files import short_name, template_of
from report.project.model import Project, Report, Roster
from report.project.settings import Settings
from report.publish.site import Part, Records
from report.render.document.jobs import WritePage
from report.render.exhibits.jobs import CopyChartScripts, DrawCharts, charts_in
from report.render.language.catalogue import labels_for
from report.render.pdf.jobs import CombinePdfs, MakePdf
from report.render.site.jobs import CopyAssets, MarkOutdated, RosterEntry, WriteIndex
from report.results import Json
from report.stages.steps import grouped, step_of
from report.workers.job import Job


@dataclass
class Presenting:
    """Each audience has its own pages in the cache."""

    project: Project
    runner: Runner
    audience: Audience
    links_pdfs: bool

    def __post_init__(self) -> None:
        self._assets: Done | None = None
        self._copying_assets = threading.Lock()

    def page(
        self, report: Report, results: Path, used: dict[str, Part], previous: Json | None
    ) -> Done:
        results_used = {name: part.results for name, part in used.items()}
        job = WritePage(
            name=report.folder,
            experiment=report.experiment,
            template=report.template,
            settings=self._key_settings(report, used) if report.key_to else report.settings,
            results=results,
            is_handout=report.is_handout,
            has_pdf=self.links_pdfs,
            shows_solutions=report.is_released,
            notebook=report.notebook,
            is_unlisted=bool(report.secret_folder),
            previous=previous,
            used={} if report.key_to else grouped(self.project, report, results_used),
            pages=self._linkable_from_sheets if report.is_in(*self._classes) else self._linkable,
            site=self.project.site,
        )
        return self._run(report, "page", job, "writing the page")

    def pdf(self, part: Part) -> Done:
        return self._run(part.report, "pdf", self._pdf_job(part), "making the PDF")

    def combined_pdf(self, parts: Iterable[Part]) -> Done:
        job = CombinePdfs(self.project.site, list(map(self._pdf_job, parts)))
        return self.runner.run(Step(f"{self.audience}-combined", job, doing="making the PDF"))

    def mark_outdated(self, part: Part) -> Done:
        job = MarkOutdated(part.results, part.report.settings)
        return self.runner.run(Step(f"reports/{part.report.name}/{self.audience}-outdated", job))

    def assets(self) -> Done:
        with self._copying_assets:
            self._assets = self._assets or self.runner.run(Step("assets", CopyAssets()))
            return self._assets

    def chart_scripts(self, libraries: tuple[str, ...]) -> Done:
        return self.runner.run(Step(f"{self.audience}-scripts", CopyChartScripts(libraries)))

    def index(self, parts: Sequence[Part], records: Records, has_combined_pdf: bool) -> Done:
        listed = [part for part in parts if not part.report.secret_folder]
        job = WriteIndex(
            self.project.site,
            history=records.timeline,
            summaries={part.report.folder: part.summary for part in listed if part.summary},
            rosters=tuple(_entry(roster, parts) for roster in self.project.rosters),
            editions={name: list(files) for name, files in records.editions.by_report.items()},
            has_combined_pdf=has_combined_pdf,
        )
        return self.runner.run(Step(f"{self.audience}-index", job))

    def _pdf_job(self, part: Part) -> MakePdf:
        report, page = part.report, part.page
        assert page
        url = f"{self.project.site.url}{report.folder}/" if self.project.site.url else None
        drawings = self._drawings(report, page) if charts_in(page) else None
        return MakePdf(report.folder, page, self.assets().folder, url, drawings)

    def _drawings(self, report: Report, page: Path) -> Path:
        return self._run(report, "charts", DrawCharts(page), "drawing the charts").folder

    def _key_settings(self, key: Report, sheets: dict[str, Part]) -> Settings:
        roster = next(roster for roster in self.project.rosters if roster.name == key.key_to)
        labels = labels_for(key.settings.language, key.settings.labels)
        kind = labels["Marker’s key" if roster.is_class else "Overview"]
        title = roster.title or _shared_title(list(sheets.values())) or roster.name
        return replace(key.settings, title=f"{title}: {kind}")

    @cached_property
    def _linkable(self) -> dict[str, str]:
        """The reports that a page may link to, each with the file that it is written in."""

        def source(report: Report) -> str:
            if report.notebook:
                return short_name(report.notebook, self.project.root)
            template = template_of(report.template, report.experiment, self.project.root)
            return f"templates/{template}" if template else ""

        return {r.folder: source(r) for r in self.project.reports if not r.secret_folder}

    @cached_property
    def _linkable_from_sheets(self) -> dict[str, str]:
        """Without other sheets, or each would be written again whenever a student joins."""
        sheets = {report.folder for report in self.project.reports if report.is_in(*self._classes)}
        return {folder: file for folder, file in self._linkable.items() if folder not in sheets}

    @cached_property
    def _classes(self) -> list[str]:
        return [roster.name for roster in self.project.rosters if roster.is_class]

    def _run(self, report: Report, stage: str, job: Job, doing: str) -> Done:
        return self.runner.run(step_of(report, f"{self.audience}-{stage}", job, doing))


def _entry(roster: Roster, parts: Sequence[Part]) -> RosterEntry:
    rows = {p.report.row.name: p for p in parts if p.report.row and p.report.is_in(roster.name)}
    listed = {
        row: part.report.folder for row, part in rows.items() if not part.report.secret_folder
    }
    key = next((part.report.folder for part in parts if part.report.key_to == roster.name), "")
    title = roster.title or ("" if listed else _shared_title(list(rows.values())))
    return RosterEntry(roster.name, title, roster.is_class, listed, key)


def _shared_title(sheets: Sequence[Part]) -> str:
    """Only a title that several sheets have is sure to name no student."""
    summaries = [json.loads(sheet.summary.read_bytes()) for sheet in sheets if sheet.summary]
    titles = {summary["plain_title"] for summary in summaries}
    return titles.pop() if len(titles) == 1 and len(summaries) > 1 else ""
