"""The jobs that run a notebook. Each is given cells and never reads the file, which holds prose."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from report.execute.preloading import in_stages
from report.project.imports import Import, leading_imports
from report.project.notebook import Code
from report.workers.job import Imports, Job

if TYPE_CHECKING:
    from report.execute.signature import Signature

_RUNNER = (Import("report.execute.notebook.running"),)
_MAGIC_OF_DISPLAY = re.compile(r"(?m)^%(matplotlib|config|autoreload|load_ext autoreload)\b.*")
_OTHER_MAGIC = re.compile(r"(?m)^[%!].*")


@dataclass(frozen=True)
class NotebookJob(Job):
    host = "experiments"
    runs_users_code = True
    notebook: Path
    code: tuple[Code, ...]

    @staticmethod
    def warm_up() -> None:
        from report.execute import running  # noqa: F401

    def signature(self) -> "Signature":
        from report.execute.notebook.parameters import signature_of

        return signature_of(self.notebook, self.code)


@dataclass(frozen=True)
class DescribeNotebook(NotebookJob):
    """Writes about.json. It needs only the cells of parameters."""

    def perform(self, folder: Path) -> None:
        from report.execute.running import describe

        describe(folder, self.signature())


@dataclass(frozen=True)
class CheckNotebook(NotebookJob):
    """Writes urls.json. `params` holds each report's parameters under its name."""

    params: dict[str, dict[str, Any]]
    used: dict[str, tuple[str, ...]]

    def perform(self, folder: Path) -> None:
        from report.execute.running import check

        check(folder, self.signature(), self.params, self.used)


@dataclass(frozen=True)
class RunNotebook(NotebookJob):
    """Writes what an experiment does, and outputs.json with its files."""

    params: dict[str, Any]
    downloads: dict[str, Path]
    used: dict[str, Path | dict[str, Path]]
    inputs: tuple[str, ...] | None

    def imports(self, root: Path) -> tuple[Imports, ...]:
        leading: list[Import] = []
        for cell in self.code:
            python = _OTHER_MAGIC.sub("magic()", _MAGIC_OF_DISPLAY.sub("", cell.source))
            found, only_defines = leading_imports(python)
            leading += found
            if not only_defines:
                break
        return (_RUNNER, *in_stages(leading))

    def perform(self, folder: Path) -> None:
        from report.execute.notebook.running import run

        run(folder, self)
