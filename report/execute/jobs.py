"""The jobs that import an experiment."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from report.workers.job import Job


@dataclass(frozen=True)
class ExperimentJob(Job):
    host = "experiments"
    experiment: str

    def prepare(self) -> None:
        from report.execute import loading, running  # noqa: F401

        loading.preload(self.experiment)


@dataclass(frozen=True)
class Describe(ExperimentJob):
    """Writes about.json."""

    def perform(self, folder: Path) -> None:
        from report.execute.running import describe

        describe(folder, self.experiment)


@dataclass(frozen=True)
class CheckParameters(ExperimentJob):
    """Writes urls.json. `params` holds each report's parameters under its name."""

    params: dict[str, dict[str, Any]]

    def perform(self, folder: Path) -> None:
        from report.execute.running import check

        check(folder, self.experiment, self.params)


@dataclass(frozen=True)
class RunExperiment(ExperimentJob):
    """Writes results.json, with its tables and figures, and code.json."""

    params: dict[str, Any]
    downloads: dict[str, Path]

    def perform(self, folder: Path) -> None:
        from report.execute.running import run

        run(folder, self.experiment, self.params, self.downloads)
