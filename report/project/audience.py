"""Whom a site is for, and so which reports it holds, how much of each, and at what address."""

from dataclasses import replace
from enum import StrEnum

from report.project.addresses import secret_folders
from report.project.files import template_of
from report.project.model import Project, Report
from report.project.order import in_order
from report.project.solutions import has_solutions


class Audience(StrEnum):
    """From the one that sees most to the one that sees least. The value names its usual folder."""

    AUTHOR = "site"
    PUBLIC = "public"
    """Assignments as their handouts, and every other report whole."""
    STUDENTS = "handout"

    def sees_more_than(self, other: "Audience") -> bool:
        return list(Audience).index(self) < list(Audience).index(other)


def for_audience(project: Project, audience: Audience) -> Project:
    if audience is Audience.AUTHOR:
        return project
    private = {
        roster.name
        for roster in project.rosters
        if roster.is_class or (audience is Audience.STUDENTS and roster.private is None)
    }
    sheets = [report for report in project.reports if report.is_in(*private)]
    folders = secret_folders(sheets, project.root)
    left_out = _left_out(project, private, audience)
    assignments = _assignments(project, private) if audience is Audience.PUBLIC else None

    def shown(report: Report) -> Report:
        is_handout = assignments is None or report.name in assignments
        has_prose = report.notebook or template_of(report.template, report.experiment, project.root)
        # Without prose, the values themselves are all that there is to release.
        report = replace(
            report, is_handout=is_handout and bool(has_prose or not report.is_released)
        )
        if report.row and report.name in folders:
            settings = replace(report.settings, authors=report.row.authors or (report.row.name,))
            return replace(report, settings=settings, secret_folder=folders[report.name])
        return report

    reports = [shown(report) for report in project.reports if report.name not in left_out]
    return replace(project, reports=tuple(reports))


def _left_out(project: Project, private: set[str], audience: Audience) -> set[str]:
    """Keys, and whatever else is made from a class's sheets and has not been released."""
    names: set[str] = set()
    for report in in_order(project):
        is_key_in_handout = report.key_to and audience is Audience.STUDENTS
        shows_a_class = not private.isdisjoint(report.uses) and not report.is_released
        lacks_what_it_uses = any(used.name in names for used in project.used_by(report))
        if is_key_in_handout or shows_a_class or lacks_what_it_uses:
            names.add(report.name)
    return names


def _assignments(project: Project, private: set[str]) -> set[str]:
    """The reports whose values are answers: those with solutions, and those that share them."""
    marked = [
        report
        for report in project.reports
        if report.is_in(*private) or has_solutions(report, project.root)
    ]
    names = {report.name for report in marked}
    for report in in_order(project):
        if report.name not in names and (
            any(used.name in names for used in project.used_by(report))
            or any(_gives_the_same_results(report, other) for other in marked)
        ):
            names.add(report.name)
    return names


def _gives_the_same_results(one: Report, other: Report) -> bool:
    is_same_call = (one.experiment, one.params) == (other.experiment, other.params)
    return bool(one.experiment) and is_same_call
