"""One step's work, inside a worker: watched, logged and ended with an outcome."""

import os
import pickle
import sys
import warnings
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from report.errors import BuildError, LabpressError
from report.steps.fingerprints import Read


@dataclass(frozen=True)
class Job:
    """Call `module.function(folder, **arguments)`, which writes its files in the folder."""

    module: str
    function: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    reads: dict[Read, str]
    doubt: str | None
    warnings: list[str]
    error: LabpressError | None


def perform(job: Job, desk: Path) -> None:
    """Leave the job's files, its log and its outcome on the desk."""
    # Imported here, because the build's own process needs only the two classes above.
    from report.steps.imports import watch_imports
    from report.steps.ledger import ledger
    from report.steps.watch import watch

    with open(desk / "log", "ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    warned: dict[str, None] = {}
    warnings.showwarning = lambda message, *_, **__: warned.setdefault(str(message))
    error = None
    try:
        function = getattr(import_module(job.module), job.function)
        ledger.note_written(desk)
        watch()
        watch_imports()
        function(desk / "files", **job.arguments)
        ledger.note_modules()
    except LabpressError as failure:
        # As one of our own classes: the build cannot import an experiment's.
        kind = next(base for base in type(failure).__mro__ if base.__module__ == "report.errors")
        error = kind(str(failure))
    except OSError as failure:
        error = BuildError(f"{failure.strerror or failure}.")
    sys.stdout.flush()
    outcome = Outcome(dict(ledger.reads), ledger.doubt, list(warned), error)
    (desk / "outcome").write_bytes(pickle.dumps(outcome))
