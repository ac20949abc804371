"""Hooks for environment variables and standard input."""

import io
import os
import sys
from typing import Any

from report.tracking.callers import HOUSEKEEPERS, is_called_by
from report.tracking.recorder import recorder
from report.tracking.wrapping import watch

# These read every variable, to hand them on or to find their own. What follows from that is seen.
_READ_ALL = HOUSEKEEPERS | {"urllib.request", "dask.config", "numba.core.config", "tqdm.utils"}


def install() -> None:
    watch(type(os.environ), "__getitem__", _on_variable)
    watch(type(os.environ), "__iter__", _on_all_names)


def watch_standard_input() -> None:
    class Watched(io.FileIO):
        def readinto(self, buffer: Any) -> int | None:
            recorder.remark("unrepeatable", "reads from the terminal")
            return super().readinto(buffer)

        def readall(self) -> bytes:
            recorder.remark("unrepeatable", "reads from the terminal")
            return super().readall()

    sys.stdin = io.TextIOWrapper(io.BufferedReader(Watched(0, closefd=False)))


def _on_variable(_environ: object, name: str | bytes) -> None:
    if isinstance(name, str | bytes) and not is_called_by(_READ_ALL):
        name = os.fsdecode(name)
        recorder.read("variable", name.upper() if sys.platform == "win32" else name)


def _on_all_names(_environ: object) -> None:
    if not is_called_by(_READ_ALL):
        recorder.read("environment")
