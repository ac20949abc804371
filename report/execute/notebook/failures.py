"""What went wrong in a cell, told by the cell's name and the user's own lines."""

from pathlib import Path

from report.errors import BuildError, InputError, LabpressError
from report.execute.failures import users_traceback
from report.tracking.libraries import is_users

_PRINTED_LINES = 20
_HINTS = {
    NameError: "Cells run once, from top to bottom, and remember nothing from Jupyter.",
    EOFError: 'Nobody can type during a build. Set the value in a cell tagged "parameters".',
}


def last_line(error: BaseException) -> str:
    """All that a page shows of an expected error. A traceback could quote a hidden cell."""
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {message}".removesuffix(": ")


def failure(error: BaseException, cell: str, printed: str, root: Path) -> LabpressError:
    if isinstance(error, LabpressError):
        return (InputError if isinstance(error, InputError) else BuildError)(f"{cell}: {error}")
    lines = [f"{cell} failed.", *printed.splitlines()[-_PRINTED_LINES:]]
    lines += [users_traceback(error, root, _is_cell_or_users_file), _HINTS.get(type(error), "")]
    lines += ['If the error is meant to be shown, tag the cell "raises-exception".']
    return BuildError("\n".join(filter(None, lines)))


def _is_cell_or_users_file(name: str) -> bool:
    return ", code cell " in name or (Path(name).is_file() and is_users(name))
