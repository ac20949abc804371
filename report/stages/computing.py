"""The stages that take a report from its parameters to its results."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from report.cache.runner import Runner, Step
from report.errors import LabpressError
from report.execute.jobs import CheckParameters, Describe, RunExperiment
from report.execute.notebook.jobs import CheckNotebook, DescribeNotebook, RunNotebook
from report.inputs.urls import Url, fetch
from report.project.model import Project, Report
from report.project.notebook import read_notebook
from report.project.roster import with_offered_columns
from report.render.site.jobs import CollectKey
from report.results import Json, Results, save_code
from report.stages.steps import grouped, step_of
from report.tracking.fingerprints import digest
from report.workers.job import Job


@dataclass
class Computing:
    """Results are the same for every audience, and are cached once."""

    project: Project
    runner: Runner

    def __post_init__(self) -> None:
        self._downloads: dict[str, Path | LabpressError] = {}
        self._read = cache(read_notebook)

    def describe(self, report: Report) -> Json:
        job: Job = Describe(report.experiment)
        if report.notebook:
            job = DescribeNotebook(report.notebook, self._read(report.notebook).parameters)
        return dict(self._answer(report, "about", job, "about.json"))

    def fill_rows(self, group: list[Report]) -> dict[str, Report]:
        """Rows of one experiment, given those of their columns that turn out to be parameters."""
        rows = [report for report in group if report.row and report.row.offers is not None]
        parameters = self.describe(rows[0])["flags"] if rows else ()
        return {report.name: with_offered_columns(report, parameters) for report in rows}

    def check_parameters(self, group: list[Report]) -> dict[str, list[str]]:
        """Of one experiment, before anything runs. Returns the URLs that each report asks for."""
        first, params = group[0], {report.name: report.params for report in group}
        uses = {report.name: report.uses for report in group if report.uses}
        job: Job = CheckParameters(first.experiment, params, uses)
        if first.notebook:
            job = CheckNotebook(first.notebook, self._read(first.notebook).parameters, params, uses)
        return dict(self._answer(first, "check", job, "urls.json"))

    def download(self, addresses: list[str]) -> dict[str, Path]:
        """Each address is asked once, however many reports read it."""
        copies = {}
        for address in addresses:
            if address not in self._downloads:
                folder = self.runner.cache.make(self.runner.cache.folder / "downloads")
                try:
                    self._downloads[address] = fetch(Url(address), folder)
                except LabpressError as error:
                    self._downloads[address] = error
            if isinstance(outcome := self._downloads[address], LabpressError):
                raise outcome
            copies[address] = outcome
        return copies

    def results(self, report: Report, downloads: dict[str, Path], used: dict[str, Path]) -> Path:
        """`used` holds the results of other reports, by their names."""
        job: Job
        if report.key_to:
            job = self._key(report, used)
            return self.runner.run(step_of(report, "results", job, "collecting values")).folder
        given = report.params, downloads, grouped(self.project, report, used), report.inputs
        if report.notebook:
            job = RunNotebook(report.notebook, self._read(report.notebook).code, *given)
        elif report.experiment:
            job = RunExperiment(report.experiment, *given)
        else:
            return self._no_results
        return self.runner.run(step_of(report, "results", job, "running the experiment")).folder

    def _key(self, key: Report, results: dict[str, Path]) -> CollectKey:
        rows = {sheet.row.name: sheet for sheet in self.project.used_by(key) if sheet.row}
        return CollectKey(
            authors={row: "; ".join(sheet.settings.public.authors) for row, sheet in rows.items()},
            results={row: results[sheet.name] for row, sheet in rows.items()},
            folders={row: sheet.folder for row, sheet in rows.items()},
            settings=key.settings,
        )

    @cached_property
    def _no_results(self) -> Path:
        folder = self.runner.cache.make(self.runner.cache.folder / "no-results")
        Results().save(folder)
        save_code(folder)
        return folder

    def _answer(self, report: Report, question: str, job: Job, file: str) -> Any:
        # Notebooks in different folders may share a name.
        place = f"-{digest(str(report.notebook))[:8]}" if report.notebook else ""
        done = self.runner.run(Step(f"experiments/{report.experiment}{place}/{question}", job))
        return json.loads((done.folder / file).read_bytes())
