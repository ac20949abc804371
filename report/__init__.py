"""labpress: experiments in, a site and PDFs out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from report.errors import BuildError, InputError, LabpressError

if TYPE_CHECKING:
    from report.api import build, run, verify
    from report.cache.calls.decorator import cached
    from report.inputs.tables import read_table
    from report.project.files import project_file
    from report.results import File

__version__ = "0.1.0"
__all__ = [
    "BuildError",
    "File",
    "InputError",
    "LabpressError",
    "build",
    "cached",
    "project_file",
    "read_table",
    "run",
    "verify",
]

_HOMES = {
    "File": "report.results",
    "cached": "report.cache.calls.decorator",
    "read_table": "report.inputs.tables",
    "project_file": "report.project.files",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a build with nothing to do never loads pandas.
    if name not in __all__:
        raise AttributeError(f"module 'report' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "report.api")), name)
