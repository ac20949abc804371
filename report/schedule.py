"""Working through reports side by side, each after those that it uses."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from report.cache.runner import Runner
from report.errors import BuildError, LabpressError, PangoMissingError
from report.project.model import Project, Report

Result = TypeVar("Result")


@dataclass
class Schedule:
    """The first failure stops everything, unless `keep_going` has it noted in `failures`."""

    project: Project
    runner: Runner
    keep_going: bool = False
    failures: dict[str, LabpressError] = field(default_factory=dict)

    def fail(self, name: str, error: LabpressError) -> None:
        if not self.keep_going or isinstance(error, PangoMissingError):
            raise error
        self.failures.setdefault(name, error)

    def raise_failures(self, outcome: str) -> None:
        if names := sorted(self.failures):
            messages = dict.fromkeys(str(self.failures[name]) for name in names)
            raise BuildError("\n".join([*messages, f"Failed: {', '.join(names)}. {outcome}"]))

    def by_experiment(
        self, work: Callable[[list[Report]], dict[str, Result]], reports: Sequence[Report]
    ) -> dict[str, Result]:
        """Work that is quickest for all the reports of an experiment at once."""

        def attempt(group: list[Report]) -> dict[str, Result]:
            try:
                return work(group)
            except LabpressError as error:
                if len(group) == 1 or not self.keep_going:
                    self.fail(group[0].name, error)
                    return {}
            half = len(group) // 2  # to find the ones that it fails for
            return attempt(group[:half]) | attempt(group[half:])

        groups: dict[tuple[str, Path | None], list[Report]] = {}
        for report in reports:
            if report.experiment and report.name not in self.failures:
                groups.setdefault((report.experiment, report.notebook), []).append(report)
        found = self.runner.each(attempt, groups.values())
        return {name: result for results in found for name, result in results.items()}

    def in_turn(self, work: Callable[[str], Result], names: Iterable[str]) -> dict[str, Result]:
        """In this thread, where Ctrl-C ends a wait."""
        results = {}
        for name in names:
            try:
                results[name] = work(name)
            except LabpressError as error:
                self.fail(name, error)
        return results

    def each(
        self, work: Callable[[Report, dict[str, Result]], Result], reports: Sequence[Report]
    ) -> dict[str, Result]:
        """`work` is also given what it returned for the reports that this one uses.

        The reports must be in order: they start in turn, so none waits for one yet to start.
        """
        outcomes: dict[str, Future[Result | None]] = {report.name: Future() for report in reports}

        def attempt(report: Report) -> None:
            result = None
            try:
                used = {r.name: outcomes[r.name].result() for r in self.project.used_by(report)}
                ready = {name: found for name, found in used.items() if found is not None}
                if failed := [name for name in used if name not in ready]:
                    reason = BuildError(f"{report.name}: it uses {failed[0]}, which failed.")
                    self.failures.setdefault(report.name, reason)
                if report.name not in self.failures:
                    result = work(report, ready)
            except LabpressError as error:
                self.fail(report.name, error)
            finally:
                outcomes[report.name].set_result(result)

        self.runner.each(attempt, reports)
        results = {name: outcome.result() for name, outcome in outcomes.items()}
        return {name: result for name, result in results.items() if result is not None}
