"""The build: project, results, pages, PDFs, publish."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from report.cache.runner import Done, Listener, Runner
from report.cache.store import Cache
from report.errors import InputError, PangoMissingError
from report.execute.jobs import RunExperiment
from report.project.model import Key, Project, Report
from report.publish.guards import check_guards
from report.publish.history import open_history
from report.publish.lock import exclusive
from report.publish.site import Source, publish
from report.publish.verify import differences
from report.render.document.jobs import WritePage
from report.render.pdf.jobs import MakePdf
from report.stages import Edition, Stages
from report.workers.job import Job
from report.workers.pool import Workers


@dataclass(frozen=True)
class Options:
    out: Path
    edition: Edition
    force: bool = False
    cache: str = "build"


@dataclass(frozen=True)
class Built:
    name: str
    results: Path
    page: Done
    pdf: Done | None


def build(project: Project, options: Options, workers: Workers, listener: Listener) -> list[str]:
    """Build and publish, and return the names of the site's files that changed."""
    try:
        with open_stages(project, options, workers, listener) as stages:
            return _build(stages, options.out.resolve())
    except PangoMissingError:
        pages_only = replace(options.edition, links_pdfs=False, makes_pdfs=False)
        build(project, replace(options, edition=pages_only), workers, listener)
        raise


def _build(stages: Stages, out: Path) -> list[str]:
    project, runner, edition = stages.project, stages.runner, stages.edition
    keys = () if edition.is_handout else project.keys
    runner.listener.planned(len(project.reports) + len(keys))
    downloads = stages.download(stages.check_parameters())
    assets = stages.assets()

    def present(report: Report | Key, results: Path) -> Built:
        page = stages.page(report, results)
        pdf = stages.pdf(report, page, assets) if edition.makes_pdfs else None
        runner.listener.finished(report.name)
        return Built(report.name, results, page, pdf)

    def make(report: Report) -> Built:
        results = stages.results(report, downloads[report.name])
        check_guards(report, results)
        return present(report, results)

    reports = runner.each(make, project.reports)
    results = {report.name: report.results for report in reports}
    reports += runner.each(lambda key: present(key, stages.key_results(key, results)), keys)
    history_file = project.history if edition.name == "site" else None
    history = open_history(history_file, results, partial(runner.listener.warned, ""))
    index = stages.index([report.page for report in reports], history.entries)

    changed = publish(_site_files(index, assets, reports), out)
    history.save()
    runner.cache.prune("reports", project.names)
    return changed


def verify(project: Project, out: Path, workers: Workers, listener: Listener) -> list[str]:
    """Compute every result afresh, away from the project, and list what the site has otherwise."""
    if not out.is_dir():
        raise InputError(f"There is no site in {out}. Build it first, or name it with --out.")
    with tempfile.TemporaryDirectory() as folder:
        stages = Stages(
            project,
            Runner(Cache(Path(folder).resolve(), "verify"), workers, listener, [RunExperiment]),
        )
        downloads = stages.download(stages.check_parameters())
        fresh = stages.runner.each(lambda r: stages.results(r, downloads[r.name]), project.reports)
        results = {report.name: found for report, found in zip(project.reports, fresh, strict=True)}
        results |= {key.name: stages.key_results(key, results) for key in project.keys}
        return list(differences(results, out))


@contextmanager
def open_stages(
    project: Project, options: Options, workers: Workers, listener: Listener
) -> Iterator[Stages]:
    cache = Cache(project.root / ".labpress", options.cache)
    with exclusive(cache.folder, options.out.resolve(), listener.waiting):
        cache.prune("desks")
        kinds: list[type[Job]] = [RunExperiment, WritePage]
        kinds += [MakePdf] if options.edition.makes_pdfs else []
        workers.accepts_jobs = True
        yield Stages(
            project, Runner(cache, workers, listener, kinds, options.force), options.edition
        )


def _site_files(index: Done, assets: Done, reports: list[Built]) -> dict[str, Source]:
    parts = [("", index), ("assets/", assets)]
    parts += [(f"{r.name}/", done) for r in reports for done in (r.page, r.pdf) if done]
    return {
        prefix + name: Source(done.folder / name, digest)
        for prefix, done in parts
        for name, digest in done.files.items()
        if not name.startswith("private/")
    }
