"""What users' code runs within, and how that reaches the processes of its pools."""

import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from report.project.imports import import_folders


@dataclass(frozen=True)
class Context:
    root: Path
    engine: str
    """A fingerprint of labpress, Python and the project's place."""
    log: Path
    calls: Path
    """The folder of cached calls."""
    started: int
    """When the build began, in nanoseconds."""
    is_forced: bool
    inputs: tuple[str, ...] | None
    """The user's word on what is read unseen, if it was given."""


_entered: list[Context] = []


def current_context() -> Context | None:
    """None outside a build."""
    return _entered[-1] if _entered else None


def enter(context: Context) -> None:
    from report.tracking import hooks, imports

    hooks.install()
    _entered[:] = [context]
    # Last on the path, so that an experiment named random.py hides nothing.
    sys.path += [f for f in map(str, import_folders(context.root)) if f not in sys.path]
    imports.when_imported("multiprocessing.process", _pass_on)


def _pass_on(process: ModuleType) -> None:
    # Each process that multiprocessing or joblib starts is sent this dict, before its work.
    process.current_process()._config["labpress"] = _Joiner()


class _Joiner:
    """Unpickling it makes a new process part of the run."""

    def __reduce__(self) -> tuple[Any, ...]:
        from report.tracking.recorder import recorder

        return _join, (current_context(), recorder.journal)


def _join(context: Context, journal: Any) -> _Joiner:
    from report.tracking import hooks
    from report.tracking.recorder import recorder

    if journal and not recorder.journal:
        hooks.collect_warnings()
        recorder.start(journal.for_this_process())
    enter(context)
    return _Joiner()
