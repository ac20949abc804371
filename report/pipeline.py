"""The order of a build: parameters, downloads, results, guards, pages, PDFs, index, publish."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from report.cache.runner import Listener, Runner
from report.cache.store import Cache
from report.errors import InputError, PangoMissingError
from report.execute.jobs import RunExperiment
from report.project.audience import Audience, for_audience
from report.project.model import Project, Report
from report.project.order import in_order, select
from report.publish.anchors import broken_anchors
from report.publish.guards import check_guards
from report.publish.history import History, read_history
from report.publish.lock import exclusive
from report.publish.manifest import read_manifest
from report.publish.output import Output, Source
from report.publish.site import (
    Part,
    Records,
    as_published,
    open_records,
    open_site,
    publish,
    site_files,
)
from report.publish.verify import differences, leftovers
from report.render.document.jobs import WritePage
from report.render.exhibits.jobs import chart_libraries
from report.render.pdf.jobs import COMBINED, MakePdf
from report.results import Json
from report.schedule import Schedule
from report.stages.computing import Computing
from report.stages.presenting import Presenting
from report.workers.job import Job
from report.workers.pool import Workers

_LEFT_OUT = (
    "It is left out, because it uses a class's sheets or solutions that are not released. "
    "Give it solutions = true to publish it."
)
Present = Callable[[Report, Path, dict[str, Part]], Part]
"""From a report, its results and those that it uses, to its files in the site."""


@dataclass(frozen=True)
class Options:
    out: Path
    audience: Audience = Audience.AUTHOR
    has_pdfs: bool = True
    only: tuple[str, ...] = ()
    force: bool = False
    overwrite: bool = False
    keep_going: bool = False
    is_draft: bool = False
    """A preview: it links to PDFs without making them, and leaves no record in the project."""

    @property
    def makes_pdfs(self) -> bool:
        return self.has_pdfs and not self.is_draft


def build(project: Project, options: Options, workers: Workers, listener: Listener) -> list[str]:
    """Build and publish, and return the names of the site's files that changed."""
    try:
        with _open_stages(project, options, workers, listener) as stages:
            return _build(stages, options)
    except PangoMissingError:
        workers.accepts_jobs = True
        build(project, replace(options, has_pdfs=False), workers, listener)
        raise


def _build(stages: Presenting, options: Options) -> list[str]:
    project, runner = stages.project, stages.runner
    site = open_site(project, options.out, options.audience, options.overwrite, options.is_draft)
    history = read_history(project.history, partial(runner.listener.warned, ""))
    schedule = Schedule(project, runner, options.keep_going)

    reports = _chosen(project, options.only, site)
    with ThreadPoolExecutor(1) as aside:
        aside.submit(stages.assets)  # a failure is met again when they are needed
        built = _make(schedule, reports, _presenter(stages, history, options.makes_pdfs))
    parts = _with_kept(stages, schedule, site, built)
    records = open_records(project, parts, history, site)
    files = _all_files(stages, site, parts, records, options)
    runner.refuse_reads_of(site.folder / name for name in {*files, *site.before.files})
    changed = publish(project, files, site, records)

    if options.audience is Audience.AUTHOR:  # the only one with every report
        runner.cache.prune("reports", [report.name for report in project.reports])
    schedule.raise_failures("The rest was published.")
    return changed


def _chosen(project: Project, names: tuple[str, ...], site: Output) -> Sequence[Report]:
    if names and not site.can_be_added_to:
        raise InputError(
            f"{site.folder} is from another kind of build, or an older labpress, so its reports "
            "cannot be kept. Build all of them once."
        )
    return select(project, names) if names else in_order(project)


def _make(schedule: Schedule, reports: Sequence[Report], present: Present) -> dict[str, Part]:
    """Take each report from its parameters to guarded results, and have it presented."""
    stages = Computing(schedule.project, schedule.runner)
    filled = schedule.by_experiment(stages.fill_rows, reports)
    reports = [filled.get(report.name, report) for report in reports]
    urls = schedule.by_experiment(stages.check_parameters, reports)
    downloads = schedule.in_turn(lambda name: stages.download(urls[name]), urls)

    def make(report: Report, parts: dict[str, Part]) -> Part:
        used = {name: part.results for name, part in parts.items()}
        return present(report, stages.results(report, downloads.get(report.name, {}), used), parts)

    unprepared = dict(schedule.failures)

    def make_all() -> dict[str, Part]:
        schedule.failures = dict(unprepared)
        stages.runner.listener.planned(len(reports))
        return schedule.each(make, reports)

    return stages.runner.settle(make_all)


def _presenter(stages: Presenting, history: History, makes_pdfs: bool) -> Present:
    def present(report: Report, results: Path, used: dict[str, Part]) -> Part:
        check_guards(report, results)
        page = stages.page(report, results, used, history.previous(report.name, results))
        part = Part(report, results, {}, page.folder).including(page)
        if makes_pdfs:
            part = part.including(stages.pdf(part))
        stages.runner.listener.finished(report.name)
        return part

    return present


def _with_kept(
    stages: Presenting, schedule: Schedule, site: Output, built: dict[str, Part]
) -> list[Part]:
    """The reports that were not built stay as they are published, marked if they failed."""
    for name, error in broken_anchors(built.values()).items():
        schedule.fail(name, error)
    parts = {name: part for name, part in built.items() if name not in schedule.failures}
    parts |= as_published([r for r in stages.project.reports if r.name not in parts], site)
    if not parts or not site.can_be_added_to:
        schedule.raise_failures("Nothing was published.")
    for name in parts.keys() & schedule.failures.keys():
        parts[name] = parts[name].including(stages.mark_outdated(parts[name]))
    return [parts[report.name] for report in stages.project.reports if report.name in parts]


def _all_files(
    stages: Presenting, site: Output, parts: list[Part], records: Records, options: Options
) -> dict[str, Source]:
    keeps_some = any(not part.page for part in parts)
    files = site.published("assets") if keeps_some else {}
    files |= site_files(stages.assets(), "assets/") | records.editions.site_files
    files |= {name: source for part in parts for name, source in part.files.items()}
    if libraries := chart_libraries(name for part in parts if part.page for name in part.files):
        files |= site_files(stages.chart_scripts(libraries), "assets/")
    combined = _to_combine(stages, parts) if options.has_pdfs else []
    if combined and options.makes_pdfs:
        files |= site_files(stages.combined_pdf(combined))
    return files | site_files(stages.index(parts, records, bool(combined)))


def _to_combine(stages: Presenting, parts: list[Part]) -> list[Part]:
    """It is laid out from the pages, so it needs every one of them to have been built."""
    built = {part.report.name: part for part in parts if part.page}
    wanted = [report.name for report in stages.project.combined]
    if built.keys() >= set(wanted):
        return [built[name] for name in wanted]
    stages.runner.listener.warned("", f"{COMBINED} is left out until all of its reports are built.")
    return []


def pdf(
    project: Project, name: str, options: Options, workers: Workers, listener: Listener
) -> bytes | None:
    """The PDF named `name`.pdf in the site, if there is one: a report's, or the combined one."""
    with _open_stages(project, options, workers, listener) as stages:
        project, file = stages.project, f"{name}.pdf"
        own = [report for report in project.reports if report.folder == name]
        if not (wanted := own or (project.combined if file == COMBINED else [])):
            return None
        present = _presenter(stages, read_history(project.history, lambda _: None), False)
        needed = select(project, [report.name for report in wanted])
        built = _make(Schedule(project, stages.runner), needed, present)
        parts = [built[report.name] for report in wanted]
        done = stages.pdf(parts[0]) if own else stages.combined_pdf(parts)
        return (done.folder / file).read_bytes()


def verify(project: Project, out: Path, workers: Workers, listener: Listener) -> list[str]:
    """Compute every result afresh, away from the project, and list what the site has otherwise."""
    if not out.is_dir():
        raise InputError(f"There is no site in {out}. Build it first, or name it with --out.")
    project = for_audience(project, read_manifest(out).audience)
    shown = [report for report in project.reports if not report.is_handout]
    if not shown:
        raise InputError(f"{out} holds only handouts, which publish no values to verify.")
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(Cache(Path(folder).resolve(), "verify"), workers, listener, [RunExperiment])
        needed = select(project, [report.name for report in shown])
        with runner.leaving_outputs_alone():
            fresh = _make(Schedule(project, runner), needed, _results_alone)
        found = list(differences({r.folder: fresh[r.name].results for r in shown}, out))
    return [*found, *leftovers({report.folder for report in project.reports}, out)]


def describe(project: Project, options: Options, workers: Workers, listener: Listener) -> Json:
    """The summary and the parameters of the project's first experiment."""
    with _open_stages(project, options, workers, listener) as stages:
        return Computing(project, stages.runner).describe(project.reports[0])


@contextmanager
def _open_stages(
    project: Project, options: Options, workers: Workers, listener: Listener
) -> Iterator[Presenting]:
    name = f"run-{project.reports[0].name}" if project.is_single_run else "build"
    cache = Cache(project.root / ".labpress", name)
    with exclusive(cache.folder, options.out.resolve(), listener.waiting):
        cache.clear_workspaces()
        kinds: list[type[Job]] = [RunExperiment, WritePage]
        kinds += [MakePdf] if options.makes_pdfs else []
        runner = Runner(cache, workers, listener, kinds, options.force)
        shown = for_audience(project, options.audience)
        entries = {report.entry for report in project.reports if not report.key_to}
        for name in sorted(entries - {report.entry for report in shown.reports}):
            listener.warned(name, _LEFT_OUT)
        yield Presenting(shown, runner, options.audience, options.has_pdfs)


def _results_alone(report: Report, results: Path, _used: dict[str, Part]) -> Part:
    return Part(report, results, {})
