"""Importing an experiment, or only as much of it as gives its parameters."""

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from report.errors import InputError
from report.execute.declaration import declaration_of
from report.execute.failures import users_code
from report.execute.signature import Signature, read_signature
from report.project.files import BUNDLED, short_name
from report.project.imports import EXPERIMENTS_PACKAGE, experiment_file
from report.tracking.recorder import recorder


def load(experiment: str) -> tuple[Callable[..., Any], Signature]:
    root = Path.cwd()
    with recorder.paused():
        source = experiment_file(experiment, root)
    sys.argv = [str(source)]
    if source and source.is_relative_to(BUNDLED / "experiments"):  # it needs its own helpers
        import_module(EXPERIMENTS_PACKAGE).__path__ = [str(BUNDLED / "experiments")]
    with users_code(root=root):
        module = import_module(f"{EXPERIMENTS_PACKAGE}.{experiment}")
    function: Callable[..., Any] | None = getattr(module, "run", None)
    if not callable(function) or isinstance(function, type):
        file = short_name(Path(module.__file__ or experiment), root)
        raise InputError(f"{file} has no function run. If it is a helper, start its name with _.")
    return function, read_signature(experiment, function)


def load_signature(experiment: str) -> Signature:
    if declared := declaration_of(experiment, Path.cwd()):
        file = str(experiment_file(experiment, Path.cwd()))
        names: dict[str, Any] = {
            "__name__": f"{EXPERIMENTS_PACKAGE}.{experiment}",
            "__file__": file,
        }
        with suppress(Exception):  # importing it whole will tell the error in the user's terms
            exec(compile(declared, file, "exec", dont_inherit=True), names)
            return read_signature(experiment, names["run"])
    return load(experiment)[1]
