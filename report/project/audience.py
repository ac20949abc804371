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
    private = [
        roster.name
        for roster in project.rosters
        if roster.is_class or (audience is Audience.STUDENTS and roster.private is None)
    ]
    sheets = [report for report in project.reports if report.is_in(*private)]
    folders = secret_folders(sheets, project.root)
    assignments = {report.name: report for report in [*sheets, *_with_solutions(project)]}
    left_out = _left_out(project, assignments, private, audience)

    def hides_values(report: Report) -> bool:
        template = template_of(report.template, report.experiment, project.root)
        if report.is_released and not template and not report.notebook:
            return False  # with no prose, they are all that there is to release
        if audience is Audience.STUDENTS or report.name in assignments:
            return True
        return any(_give_the_same_results(report, other) for other in assignments.values())

    def shown(report: Report) -> Report:
        report = replace(report, is_handout=hides_values(report))
        if report.row and report.name in folders:
            settings = replace(report.settings, authors=report.row.authors or (report.row.name,))
            return replace(report, settings=settings, secret_folder=folders[report.name])
        return report

    reports = [shown(report) for report in project.reports if report.name not in left_out]
    rosters = [roster for roster in project.rosters if any(r.is_in(roster.name) for r in reports)]
    return replace(project, reports=tuple(reports), rosters=tuple(rosters))


def _with_solutions(project: Project) -> list[Report]:
    by_entry = {report.entry: report for report in project.reports}  # rows share their source
    entries = {entry for entry, report in by_entry.items() if has_solutions(report, project.root)}
    return [report for report in project.reports if report.entry in entries]


def _left_out(
    project: Project, assignments: dict[str, Report], private: list[str], audience: Audience
) -> set[str]:
    """The reports that could show, outside any solution block, what others must hide."""
    names: set[str] = set()
    for report in in_order(project):
        used = project.used_by(report)
        answers = [other for other in used if other.name in assignments]
        if report.key_to:
            is_a_risk = bool(answers) or audience is Audience.STUDENTS
        else:
            has_a_class = any(other.is_in(*private) for other in used)
            has_unreleased = any(not other.is_released for other in answers)
            is_unmarked = report.name not in assignments
            is_a_risk = not report.is_released and (has_a_class or (has_unreleased and is_unmarked))
        if is_a_risk or any(other.name in names for other in used):
            names.add(report.name)
    return names


def _give_the_same_results(one: Report, other: Report) -> bool:
    return bool(one.experiment) and (one.experiment, one.params) == (other.experiment, other.params)
