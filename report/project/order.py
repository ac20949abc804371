"""Which reports must be built before which."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from report.errors import InputError, nearest
from report.project.model import Project, Report


def in_order(project: Project) -> tuple[Report, ...]:
    """Each report after those that it uses, and otherwise as report.toml lists them."""
    uses = {report.entry: report.uses for report in project.reports}
    for name, used in uses.items():
        if unknown := next((other for other in used if other not in uses), None):
            raise InputError(
                f'report.toml, [reports.{name}]: uses "{unknown}", which is no report. '
                + nearest(unknown, uses)
            )
    depth: dict[str, int] = {}
    try:
        for name in TopologicalSorter(uses).static_order():
            depth[name] = max((depth[other] + 1 for other in uses[name]), default=0)
    except CycleError as error:
        circle = " uses ".join(reversed(error.args[1]))
        raise InputError(f"report.toml: reports use each other in a cycle: {circle}.") from None
    return tuple(sorted(project.reports, key=lambda report: depth[report.entry]))


def select(project: Project, names: Iterable[str]) -> tuple[Report, ...]:
    """These reports, in order, with all that they use. A roster's name brings its key too."""
    chosen: set[str] = set()
    for name in names:
        if not (found := project.named(name)):
            choices = dict.fromkeys(report.entry for report in project.reports)
            raise InputError(f'There is no report "{name}". {nearest(name, choices)}')
        chosen.update(report.name for report in found)
        chosen.update(report.name for report in project.reports if report.key_to == name)
    ordered = in_order(project)
    for report in reversed(ordered):
        if report.name in chosen:
            chosen.update(used.name for used in project.used_by(report))
    return tuple(report for report in ordered if report.name in chosen)
