"""Importing an experiment, and telling its failures in the user's own terms."""

import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from report.errors import BuildError, InputError, LabpressError
from report.execute import experiments
from report.project.files import experiment_sources, short_name
from report.tracking.libraries import is_users

_SLOW_IMPORT = re.compile(
    r"(?m)^(?:from|import) ((?:matplotlib|numpy|pandas|scipy|sklearn)\b[\w.]*)"
)


def preload(experiment: str) -> None:
    """Import the large libraries that it will, so that every fork starts with them."""
    text = "\n".join(
        file.read_text("utf-8", errors="replace")
        for file in experiment_sources(experiment, Path.cwd())
    )
    names = set(_SLOW_IMPORT.findall(text))
    if "read_table" in text or "pandas" in names:
        names |= {"report.inputs.tables", "report.execute.results.tables"}
    if "matplotlib" in text:
        names |= {"report.execute.results.figures"}
    for name in sorted(names):
        with suppress(Exception):
            import_module(name)


def load(experiment: str) -> Callable[..., Any]:
    # Last on the path, so that an experiment named random.py hides nothing.
    sys.path += [experiments.__path__[0], str(Path.cwd())]
    with users_code():
        module = import_module(f"{experiments.__name__}.{experiment}")
    function: Callable[..., Any] | None = getattr(module, "run", None)
    if not callable(function) or isinstance(function, type):
        file = short_name(Path(module.__file__ or experiment), Path.cwd())
        raise InputError(f"{file} has no function run. If it is a helper, start its name with _.")
    return function


@contextmanager
def users_code(what: str = "The experiment failed") -> Iterator[None]:
    try:
        yield
    except LabpressError:
        raise
    except BaseException as error:  # sys.exit() too
        told = traceback.TracebackException.from_exception(error)
        _keep_users_frames(told)
        raise BuildError(f"{what}.\n{''.join(told.format()).rstrip()}") from None


def _keep_users_frames(told: traceback.TracebackException) -> None:
    told.stack[:] = [frame for frame in told.stack if is_users(frame.filename)]
    for frame in told.stack:
        _ = frame.line  # read now, while the path is whole
        frame.filename = short_name(Path(frame.filename), Path.cwd())
    for other in (told.__cause__, told.__context__, *(told.exceptions or ())):
        if other:
            _keep_users_frames(other)
