"""From a folder and its report.toml to a project."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from report.errors import InputError, nearest
from report.project.files import BUNDLED, experiment_names, layers, project_file
from report.project.model import Guard, Project, Report
from report.project.sections import Section, read_sections
from report.project.settings import SETTINGS, Settings, read_settings

_SAFE_NAME = re.compile(r"[^\W_][\w.-]{0,79}(?<!\.)")
# The site's own files, and the names that Windows keeps for devices.
_RESERVED = re.compile(r"assets|(index|history)\.html|(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def load_project(root: Path) -> Project:
    if not root.is_dir():
        raise InputError(f"There is no project folder {root}.")
    root = root.resolve()
    top = read_sections(root / "report.toml")
    top.allow(["site", "reports"])
    section = top.section("site")
    section.allow([*SETTINGS, "history"])
    site = read_settings(section, Settings())
    history = section.get("history", str)

    listed = top.section("reports")
    if not listed.content:
        names = experiment_names(root / "experiments") or experiment_names(BUNDLED / "experiments")
        listed = Section({name: {} for name in names}, listed.path)
    available = set(experiment_names(*layers(root, "experiments")))
    reports: list[Report] = []
    keys = []
    for name in listed.content:
        section = listed.section(name)
        report = _report(root, section, site, available)
        if roster := section.get("each", str):
            from report.project.roster import read_roster

            keys.append(read_roster(root / roster, report))
            reports += keys[-1].rows.values()
        else:
            reports.append(report)
    file = root / history if history else None
    return _checked(Project(root, site, tuple(reports), tuple(keys), file))


def single_report(root: Path, experiment: str, params: dict[str, Any]) -> Project:
    """A project of one report, which takes nothing from report.toml."""
    available = experiment_names(*layers(root, "experiments"))
    if experiment not in available:
        raise InputError(_unknown(experiment, available))
    report = Report(experiment, experiment, params=params)
    return _checked(Project(root.resolve(), Settings(), (report,)))


def _unknown(experiment: str, available: Iterable[str]) -> str:
    return f'There is no experiment "{experiment}". {nearest(experiment, sorted(available))}'


def _report(root: Path, section: Section, site: Settings, available: set[str]) -> Report:
    section.allow([*SETTINGS, "experiment", "template", "params", "each", "expect"])
    name = section.path[-1]
    experiment = section.get("experiment", str, default=name)
    if experiment not in available:
        section.refuse(_unknown(experiment, available))
    template = section.get("template", str)
    if template is not None and not project_file(f"templates/{template}", root).is_file():
        names = [file.name for folder in layers(root, "templates") for file in folder.glob("*.md")]
        section.refuse(f'templates/ has no file "{template}". {nearest(template, sorted(names))}')
    settings = read_settings(section, replace(site, title=""))
    guards = tuple(_guards(section.section("expect")))
    return Report(name, experiment, template, settings, section.section("params").content, guards)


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
    for name in project.names:
        if not _SAFE_NAME.fullmatch(name) or _RESERVED.fullmatch(name.casefold()):
            raise InputError(
                f'"{name}" cannot name a report, because the name becomes a folder in the site. '
                'Use up to 80 letters, digits, - and _, and not "assets".'
            )
        if name.casefold() in taken:
            raise InputError(f'Two reports are named "{name}", letter case aside. Rename one.')
        taken.add(name.casefold())
    return project
