"""Each stage of a build, as steps for the runner."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from report.cache.runner import Done, Runner, Step
from report.execute.jobs import CheckParameters, Describe, RunExperiment
from report.inputs.urls import Url, fetch
from report.project.model import Key, Project, Report
from report.render.document.jobs import WritePage
from report.render.pdf.jobs import MakePdf
from report.render.site.jobs import CollectKey, CopyAssets, WriteIndex
from report.results import Json
from report.workers.job import Job


@dataclass(frozen=True)
class Edition:
    """One way to present the same results. Each has its own pages in the cache."""

    name: str = "site"
    links_pdfs: bool = True
    makes_pdfs: bool = True

    @property
    def is_handout(self) -> bool:
        return self.name == "handout"


@dataclass(frozen=True)
class Stages:
    project: Project
    runner: Runner
    edition: Edition = Edition()

    def describe(self, experiment: str) -> Json:
        job = Describe(experiment)
        return dict(self._answer(Step(f"experiments/{experiment}/about", job), "about.json"))

    def check_parameters(self) -> dict[str, list[str]]:
        """Before anything runs. Returns the URLs that each report asks for."""
        params: dict[str, Json] = {}
        for report in self.project.reports:
            params.setdefault(report.experiment, {})[report.name] = report.params

        def check(experiment: str) -> Any:
            job = CheckParameters(experiment, params[experiment])
            return self._answer(Step(f"experiments/{experiment}/check", job), "urls.json")

        return {
            name: urls for part in self.runner.each(check, params) for name, urls in part.items()
        }

    def download(self, urls: dict[str, list[str]]) -> dict[str, dict[str, Path]]:
        """Each address is fetched once, however many reports read it."""
        addresses = sorted({url for wanted in urls.values() for url in wanted})
        folder = self.runner.cache.make(self.runner.cache.folder / "downloads")
        copies = {address: fetch(Url(address), folder) for address in addresses}
        return {name: {url: copies[url] for url in wanted} for name, wanted in urls.items()}

    def results(self, report: Report, downloads: dict[str, Path]) -> Path:
        job = RunExperiment(report.experiment, report.params, downloads)
        return self._run(report, "results", job, "running the experiment").folder

    def key_results(self, key: Key, results: dict[str, Path]) -> Path:
        job = CollectKey(
            authors={row: "; ".join(r.settings.public.authors) for row, r in key.rows.items()},
            results={row: results[report.name] for row, report in key.rows.items()},
        )
        return self._run(key, "results", job, "collecting values").folder

    def page(self, report: Report | Key, results: Path) -> Done:
        job = WritePage(
            name=report.name,
            experiment=report.experiment if isinstance(report, Report) else "",
            template=report.template if isinstance(report, Report) else "_key.md",
            settings=report.settings,
            site_title=self.project.site.title,
            results=results,
            is_handout=self.edition.is_handout,
            has_pdf=self.edition.links_pdfs,
        )
        return self._run(report, f"{self.edition.name}-page", job, "writing the page")

    def pdf(self, report: Report | Key, page: Done, assets: Done) -> Done:
        job = MakePdf(report.name, page.folder, assets.folder)
        return self._run(report, f"{self.edition.name}-pdf", job, "making the PDF")

    def assets(self) -> Done:
        return self.runner.run(Step("assets", CopyAssets()))

    def index(self, pages: list[Done], history: list[Json]) -> Done:
        job = WriteIndex(self.project.site, [page.folder for page in pages], history)
        return self.runner.run(Step(f"{self.edition.name}-index", job))

    def _run(self, report: Report | Key, slot: str, job: Job, doing: str) -> Done:
        return self.runner.run(Step(f"reports/{report.name}/{slot}", job, report.name, doing))

    def _answer(self, step: Step, file: str) -> Any:
        return json.loads((self.runner.run(step).folder / file).read_bytes())
