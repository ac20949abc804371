"""What the steps of one report have in common."""

from pathlib import Path

from report.cache.runner import Step
from report.project.model import Project, Report
from report.workers.job import Job


def step_of(report: Report, stage: str, job: Job, doing: str) -> Step:
    return Step(f"reports/{report.name}/{stage}", job, report.name, doing)


def grouped(
    project: Project, report: Report, used: dict[str, Path]
) -> dict[str, Path | dict[str, Path]]:
    """The results that it uses, by the names in `uses`. A roster's are by the names of its rows."""
    return {
        name: used.get(name)
        or {sheet.row.name: used[sheet.name] for sheet in project.named(name) if sheet.row}
        for name in report.uses
    }
