"""The jobs that import an experiment."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from report.workers.job import Job

if TYPE_CHECKING:
    from report.execute.signature import Signature


@dataclass(frozen=True)
class ExperimentJob(Job):
    host = "experiments"
    experiment: str

    def prepare(self) -> None:
        from report.execute import loading, running  # noqa: F401

        loading.preload(self.experiment)

    def load(self) -> "tuple[Callable[..., Any], Signature]":
        from report.execute.loading import load
        from report.execute.signature import read_signature

        function = load(self.experiment)
        return function, read_signature(self.experiment, function)

    def signature(self) -> "Signature":
        return self.load()[1]


@dataclass(frozen=True)
class Describe(ExperimentJob):
    """Writes about.json."""

    def perform(self, folder: Path) -> None:
        from report.execute.running import describe

        describe(folder, self.signature())


@dataclass(frozen=True)
class CheckParameters(ExperimentJob):
    """Writes urls.json. `params` holds each report's parameters under its name."""

    params: dict[str, dict[str, Any]]
    used: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def perform(self, folder: Path) -> None:
        from report.execute.running import check

        check(folder, self.signature(), self.params, self.used)


@dataclass(frozen=True)
class RunExperiment(ExperimentJob):
    """Writes results.json, with its tables and figures, and code.json."""

    params: dict[str, Any]
    downloads: dict[str, Path]
    used: dict[str, Path | dict[str, Path]] = field(default_factory=dict)
    inputs: tuple[str, ...] | None = None

    def perform(self, folder: Path) -> None:
        from report.execute.running import run

        run(folder, self.load, self.params, self.downloads, self.used)
