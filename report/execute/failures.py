"""Telling a failure of the user's code by the user's own lines."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from report.errors import BuildError, LabpressError
from report.project.files import short_name
from report.tracking.libraries import is_users

_LEFT_THE_DEBUGGER = (
    "It stopped at a breakpoint. Only `labpress run` has a terminal for the debugger."
)


@contextmanager
def users_code(what: str = "The experiment failed", root: Path | None = None) -> Iterator[None]:
    try:
        yield
    except LabpressError:
        raise
    except BaseException as error:  # sys.exit() too
        if _is_from_the_debugger(error):
            raise BuildError(_LEFT_THE_DEBUGGER) from None
        raise BuildError(f"{what}.\n{users_traceback(error, root or Path.cwd())}") from None


def _is_from_the_debugger(error: BaseException) -> bool:
    """With no terminal it quits at once, by an exception that differs between Pythons."""
    *_, (innermost, _line) = traceback.walk_tb(error.__traceback__)
    return innermost.f_globals.get("__name__") in ("bdb", "pdb")


def users_traceback(
    error: BaseException, root: Path, is_own: Callable[[str], bool] = is_users
) -> str:
    """With only the frames whose file `is_own`, each named from the project's folder."""

    def trim(told: traceback.TracebackException) -> None:
        told.stack[:] = [frame for frame in told.stack if is_own(frame.filename)]
        for frame in told.stack:
            _ = frame.line  # read now, while the path is whole
            frame.filename = short_name(Path(frame.filename), root)
        for other in (told.__cause__, told.__context__, *(told.exceptions or ())):
            if other:
                trim(other)

    whole = traceback.TracebackException.from_exception(error)
    trim(whole)
    return "".join(whole.format()).rstrip()
