"""From a folder and its report.toml to a project."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from report.errors import InputError, nearest
from report.project.files import (
    BUNDLED,
    experiment_names,
    layers,
    notebook_files,
    notebook_name,
    project_file,
    short_name,
)
from report.project.model import Guard, Project, Report
from report.project.order import in_order
from report.project.roster import read_roster
from report.project.sections import Section, read_sections
from report.project.settings import SETTINGS, Settings, read_settings

_SAFE_NAME = re.compile(r"[^\W_][\w.-]{0,79}(?<!\.)")
# The site's own files, and the names that Windows keeps for devices.
_RESERVED = re.compile(
    r"assets|all\.pdf|(index|history)\.html|(con|prn|aux|nul|com\d|lpt\d)(\..*)?"
)
_FOR_EXPERIMENTS = ("params", "inputs", "expect")
_REPORT_KEYS = (
    *SETTINGS,
    *_FOR_EXPERIMENTS,
    *("experiment", "template", "each", "uses", "solutions", "editions"),
)


def load_project(root: Path) -> Project:
    if not root.is_dir():
        raise InputError(f"There is no project folder {root}.")
    root = root.resolve()
    top = read_sections(root / "report.toml")
    top.allow(["site", "reports"])
    section = top.section("site")
    section.allow([*SETTINGS, "history", "editions"])
    site = read_settings(section, Settings())
    history = section.get("history", str)
    keeps_editions = section.get("editions", bool, default=False)
    common = Report("", settings=replace(site, title=""), keeps_editions=keeps_editions)

    listed = top.section("reports")
    if not listed.content:
        listed = Section({name: {} for name in _unlisted_reports(root)}, listed.path)
    reports, rosters = [], []
    for section in map(listed.section, listed.content):
        report = _report(root, section, common)
        if "each" in section.content:
            roster, rows = read_roster(section, report, root)
            rosters.append(roster)
            reports += rows
        else:
            reports.append(report)
    file = root / history if history else None
    return _checked(Project(root, site, tuple(reports), tuple(rosters), file))


def single_report(root: Path, experiment: str, params: dict[str, Any]) -> Project:
    """A project of one report, which takes nothing from report.toml."""
    root = root.resolve()
    report = replace(_experiment(experiment, root), params=params)
    return _checked(Project(root, Settings(), (report,), is_single_run=True))


def project_sources(root: Path) -> list[Path]:
    """The rosters and notebooks that report.toml names, even if the project fails to load."""
    names = []
    with suppress(InputError, OSError):
        listed = read_sections(root / "report.toml").section("reports")
        for section in map(listed.section, listed.content):
            each = section.content.get("each")
            names += [each.get("file") if isinstance(each, dict) else each]
            names += [section.content.get("experiment")]
    return [root / name for name in names if isinstance(name, str) and Path(name).suffix]


def _unlisted_reports(root: Path) -> list[str]:
    """Each of the project's experiments, or else each of its pages, or else the bundled studies."""
    own = sorted({*experiment_names(root / "experiments"), *notebook_files(root / "experiments")})
    pages = sorted(file.stem for file in (root / "templates").glob("[!_.]*.md"))
    bundled = experiment_names(BUNDLED / "experiments")
    return own or (bundled if set(pages) <= set(bundled) else pages)


def _experiments(root: Path) -> set[str]:
    return {*experiment_names(*layers(root, "experiments")), *notebook_files(root / "experiments")}


def _experiment(written: str, root: Path) -> Report:
    """A report of the module or notebook that this name or path stands for."""
    if written.endswith(".ipynb"):
        files = [root / written, root / "experiments" / written]
        if not (file := next(filter(Path.is_file, files), None)):
            beside = [other.name for place in files for other in place.parent.glob("*.ipynb")]
            raise InputError(f"There is no notebook {written}. {nearest(files[0].name, beside)}")
        name = notebook_name(file)
        return Report(name, name, notebook=file.resolve())
    if written not in (known := _experiments(root)):
        raise InputError(f'There is no experiment "{written}". {nearest(written, sorted(known))}')
    notebook = notebook_files(root / "experiments").get(written)
    is_a_module = written in experiment_names(root / "experiments")  # jupytext keeps both
    return Report(written, written, notebook=None if is_a_module else notebook)


def _report(root: Path, section: Section, common: Report) -> Report:
    section.allow(_REPORT_KEYS)
    template = section.get("template", str)
    if template is not None and not project_file(f"templates/{template}", root).is_file():
        names = [file.name for folder in layers(root, "templates") for file in folder.glob("*.md")]
        section.refuse(f'templates/ has no file "{template}". {nearest(template, sorted(names))}')
    return replace(
        _source(root, section, template),
        name=section.path[-1],
        settings=read_settings(section, common.settings),
        params=section.section("params").content,
        guards=tuple(_guards(section.section("expect"))),
        uses=tuple(dict.fromkeys(section.texts("uses"))),
        inputs=_inputs(section, root),
        is_released=section.get("solutions", bool, default=False),
        keeps_editions=section.get("editions", bool, default=common.keeps_editions),
    )


def _source(root: Path, section: Section, template: str | None) -> Report:
    """What a report is made from: an experiment, or a template alone."""
    name = section.path[-1]
    page = template or f"{name}.md"
    asks_for_experiment = any(section.content.get(key) for key in ("experiment", *_FOR_EXPERIMENTS))
    has_experiment = asks_for_experiment or name in _experiments(root)
    if not has_experiment and project_file(f"templates/{page}", root).is_file():
        return Report(name, template=page)
    written = section.get("experiment", str, default=name)
    try:
        return replace(_experiment(written, root), template=template)
    except InputError as error:
        advice = "" if has_experiment else f" A page with no experiment needs templates/{page}."
        section.refuse(f"{error}{advice}")


def _inputs(section: Section, root: Path) -> tuple[str, ...] | None:
    """A misspelt one would never change, so each must exist, unless a used report may write it."""
    if "inputs" not in section.content:
        return None
    inputs = section.texts("inputs")
    if "uses" in section.content:
        return inputs
    for path in (root / name for name in inputs):
        if not path.exists():
            beside = [other.name for other in path.parent.glob("*")]
            name = short_name(path, root)
            section.refuse(f'inputs names "{name}", which is missing. {nearest(path.name, beside)}')
    return inputs


def _guards(expect: Section, prefix: str = "") -> Iterator[Guard]:
    for name in expect.content:
        bounds = expect.section(name)
        if any(isinstance(bound, dict) for bound in bounds.content.values()):
            yield from _guards(bounds, f"{prefix}{name}.")
            continue
        bounds.allow(["min", "max"])
        low, high = bounds.get("min", float, int), bounds.get("max", float, int)
        if not bounds.content or any(map(math.isnan, bounds.content.values())):
            bounds.refuse("give a number as min, max or both.")
        if low is not None and high is not None and low > high:
            bounds.refuse("min is above max.")
        yield Guard(prefix + name, low, high)


def _checked(project: Project) -> Project:
    taken = set()
    for name in (report.name for report in project.reports):
        if not _SAFE_NAME.fullmatch(name) or _RESERVED.fullmatch(name.casefold()):
            raise InputError(
                f'"{name}" cannot name a report, because the name becomes a folder in the site. '
                'Use up to 80 letters, digits, - and _, and not "assets".'
            )
        if name.casefold() in taken:
            raise InputError(f'Two reports are named "{name}", letter case aside. Rename one.')
        taken.add(name.casefold())
    for roster in project.rosters:
        if roster.name.casefold() in taken:
            raise InputError(f'A report and a roster are both named "{roster.name}". Rename one.')
    if "editions" in taken and any(report.keeps_editions for report in project.reports):
        raise InputError('A report cannot be named "editions" where editions are kept. Rename it.')
    in_order(project)  # which refuses an unknown name or a cycle in `uses`
    return project
