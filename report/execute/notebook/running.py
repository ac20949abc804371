"""A notebook as an experiment, whose function runs the cells from top to bottom."""

import io
import json
import os
import sys
import tempfile
from collections.abc import Mapping
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from report.errors import InputError
from report.execute import running
from report.execute.notebook import failures
from report.execute.notebook.jobs import RunNotebook
from report.execute.notebook.outputs import recording
from report.execute.notebook.parameters import with_values
from report.execute.notebook.saving import Saver
from report.execute.notebook.shell import Shell, start
from report.inputs.files import options_of, with_options
from report.project.files import short_name
from report.project.notebook import Code, cell_name, code_digest
from report.results import Json, Results
from report.tracking.recorder import recorder

_GIVEN = "__parameters__"


def run(folder: Path, job: RunNotebook) -> None:
    cells = _Cells(job, folder, Path.cwd())
    running.run(folder, lambda: (cells.run, job.signature()), job.params, job.downloads, job.used)

    published = Results.load(folder).params
    shown = {
        name: f"Path({published[name]!r})" if isinstance(value, Path) else repr(published[name])
        for name, value in cells.given.items()
        if name in published
    }
    entries = [
        {"source": _with_parameters(code, shown), "outputs": cells.outputs.get(number, [])}
        for number, code in enumerate(job.code, 1)
    ]
    record = {"code": code_digest(job.code), "cells": entries}
    (folder / "outputs.json").write_text(json.dumps(record))


@dataclass
class _Cells:
    job: RunNotebook
    folder: Path
    root: Path
    given: dict[str, Any] = field(default_factory=dict)
    outputs: dict[int, list[Json]] = field(default_factory=dict)

    def run(self, /, **values: Any) -> Mapping[str, Any]:
        """Returns the dicts that its cells tagged "results" end in."""
        parameters, home = self.job.signature().parameters, self.job.notebook.parent
        self.given = {
            name: _named_from(home, value)
            for name, value in values.items()
            if repr(value) != repr(parameters[name].default)
        }
        sys.argv = [self.job.notebook.name]
        sys.path[:0] = ["", str(home)]  # as in Jupyter, imports follow %cd
        results: dict[str, Any] = {}
        saver = Saver(self.folder)
        with tempfile.TemporaryDirectory() as profile, chdir(home), recording() as outputs:
            _keep_the_terminal_for_debugging(outputs.terminal)
            with recorder.paused():
                shell = start(outputs, saver.bundle_of, profile)
            for number, code in enumerate(self.job.code, 1):
                if "skip-execution" not in code.tags:
                    results |= self._run_cell(shell, number, code)
        self.outputs = {cell: list(saver.entries(made)) for cell, made in outputs.by_cell.items()}
        return results

    def _run_cell(self, shell: Shell, number: int, code: Code) -> Mapping[str, Any]:
        name = cell_name(short_name(self.job.notebook, self.root), "code", number)
        source = _with_parameters(code, {key: f"{_GIVEN}[{key!r}]" for key in self.given})
        if "parameters" in code.tags:
            shell.user_ns[_GIVEN] = self.given
        value, error = shell.run_as_cell(source, name, number)
        if error and "raises-exception" not in code.tags:
            printed = "".join(output.printed for output in shell.outputs.by_cell[number])
            raise failures.failure(error, name, printed, self.root)
        if error:
            shell.outputs.fail(failures.last_line(error))
        if "results" not in code.tags:
            return {}
        if not isinstance(value, Mapping):
            raise InputError(f'{name} is tagged "results", so its last line must be a dict.')
        return value


def _keep_the_terminal_for_debugging(terminal: int) -> None:
    """Nobody would see the prompt of input(), so it fails rather than waits."""
    keyboard, sys.stdin = sys.stdin, io.StringIO()

    def stop_here() -> None:
        import pdb

        screen = open(terminal, "w", buffering=1, closefd=False)  # noqa: SIM115
        pdb.Pdb(stdin=keyboard, stdout=screen).set_trace(sys._getframe(1))

    sys.breakpointhook = stop_here


def _with_parameters(code: Code, expressions: Mapping[str, str]) -> str:
    return with_values(code.source, expressions) if "parameters" in code.tags else code.source


def _named_from(home: Path, value: Any) -> Any:
    """Files are named from the project's folder, and cells run in the notebook's."""
    if isinstance(value, Path):
        return with_options(Path(os.path.relpath(value, home)), options_of(value))
    if type(value) in (list, tuple):
        return type(value)(_named_from(home, item) for item in value)
    return value
