"""Importing an experiment, and telling its failures in the user's own terms."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from report.errors import BuildError, InputError, LabpressError
from report.execute.declaration import declaration_of
from report.execute.signature import Signature, read_signature
from report.project.files import short_name
from report.project.imports import experiment_file
from report.tracking.libraries import is_users
from report.tracking.recorder import recorder

_PACKAGE = "report.execute.experiments"
_LEFT_THE_DEBUGGER = (
    "It stopped at a breakpoint. Only `labpress run` has a terminal for the debugger."
)


def load(experiment: str) -> tuple[Callable[..., Any], Signature]:
    root = Path.cwd()
    with recorder.paused():
        sys.argv = [str(experiment_file(experiment, root))]
    with users_code(root=root):
        module = import_module(f"{_PACKAGE}.{experiment}")
    function: Callable[..., Any] | None = getattr(module, "run", None)
    if not callable(function) or isinstance(function, type):
        file = short_name(Path(module.__file__ or experiment), root)
        raise InputError(f"{file} has no function run. If it is a helper, start its name with _.")
    return function, read_signature(experiment, function)


def load_signature(experiment: str) -> Signature:
    if declared := declaration_of(experiment, Path.cwd()):
        file = str(experiment_file(experiment, Path.cwd()))
        names: dict[str, Any] = {"__name__": f"{_PACKAGE}.{experiment}", "__file__": file}
        with suppress(Exception):  # importing it whole will tell the error in the user's terms
            exec(compile(declared, file, "exec", dont_inherit=True), names)
            return read_signature(experiment, names["run"])
    return load(experiment)[1]


@contextmanager
def users_code(what: str = "The experiment failed", root: Path | None = None) -> Iterator[None]:
    try:
        yield
    except LabpressError:
        raise
    except BaseException as error:  # sys.exit() too
        if type(error).__name__ == "BdbQuit":
            raise BuildError(_LEFT_THE_DEBUGGER) from None
        told = traceback.TracebackException.from_exception(error)
        _keep_users_frames(told, root or Path.cwd())
        raise BuildError(f"{what}.\n{''.join(told.format()).rstrip()}") from None


def _keep_users_frames(told: traceback.TracebackException, root: Path) -> None:
    told.stack[:] = [frame for frame in told.stack if is_users(frame.filename)]
    for frame in told.stack:
        _ = frame.line  # read now, while the path is whole
        frame.filename = short_name(Path(frame.filename), root)
    for other in (told.__cause__, told.__context__, *(told.exceptions or ())):
        if other:
            _keep_users_frames(other, root)
