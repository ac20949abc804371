"""The jobs that run a notebook. Each is given cells and never reads the file, which holds prose."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from report.project.notebook import Code
from report.workers.job import Job


@dataclass(frozen=True)
class NotebookJob(Job):
    host = "experiments"
    notebook: Path
    code: tuple[Code, ...]


@dataclass(frozen=True)
class DescribeNotebook(NotebookJob):
    """Writes about.json. It needs only the cells of parameters."""

    def perform(self, folder: Path) -> None:
        from report.execute.notebook.running import describe

        describe(folder, self)


@dataclass(frozen=True)
class CheckNotebook(NotebookJob):
    """Writes urls.json. `params` holds each report's parameters under its name."""

    params: dict[str, dict[str, Any]]

    def perform(self, folder: Path) -> None:
        from report.execute.notebook.running import check

        check(folder, self)


@dataclass(frozen=True)
class RunNotebook(NotebookJob):
    """Writes what an experiment does, and outputs.json with its files."""

    params: dict[str, Any]
    downloads: dict[str, Path]

    def perform(self, folder: Path) -> None:
        from report.execute.notebook.running import run

        run(folder, self)
