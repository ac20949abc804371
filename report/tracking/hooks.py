"""Putting all hooks in place."""

import sys
import warnings
from functools import cache
from typing import Any

from report.tracking import (
    ambient,
    clock,
    compiled,
    databases,
    environment,
    files,
    imports,
    processes,
    readers,
)
from report.tracking.recorder import recorder

_AUDITED = (
    files.AUDITED | imports.AUDITED | processes.AUDITED | compiled.AUDITED | databases.AUDITED
)


@cache
def install() -> None:
    """Once for a process, and before the user's code or a library that it uses is imported."""
    sys.addaudithook(_audit)
    for part in (files, processes, environment, clock, imports, readers, databases, ambient):
        part.install()


def collect_warnings() -> None:
    """Into the trace, so that a build can show them again without running anything."""
    warnings.showwarning = lambda message, *_, **__: recorder.remark("warning", str(message))


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _AUDITED and not recorder.is_paused:
        with recorder.paused():
            _AUDITED[event](*arguments)
