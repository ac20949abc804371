"""One step's work, inside a worker: watched, logged and ended with an outcome."""

import os
import pickle
import sys
import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from report.errors import BuildError, LabpressError
from report.tracking.fingerprints import Read


class Job(ABC):
    """Work for a worker. Each kind is a frozen dataclass, whose fields are its arguments.

    The command's own process makes jobs, so their modules import large libraries only in methods.
    """

    host: ClassVar[str]
    """Jobs that need the same libraries name the same host."""

    @staticmethod  # noqa: B027
    def warm_up() -> None:
        """Import what all jobs of this kind need, before there is one."""

    def prepare(self) -> None:  # noqa: B027
        """Load what this job needs and later ones may too. It must change no result."""

    @abstractmethod
    def perform(self, folder: Path) -> None:
        """Write the job's files in this folder."""


@dataclass(frozen=True)
class Outcome:
    reads: dict[Read, str]
    doubt: str | None
    warnings: list[str]
    error: LabpressError | None


def perform(job: Job, desk: Path) -> None:
    """Leave the job's files, its log and its outcome on the desk."""
    # Imported here, because the build's own process needs only the two classes above.
    from report.tracking.imports import watch_imports
    from report.tracking.ledger import ledger
    from report.tracking.watch import watch

    with open(desk / "log", "ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    warned: dict[str, None] = {}
    warnings.showwarning = lambda message, *_, **__: warned.setdefault(str(message))
    error = None
    try:
        ledger.note_written(desk)
        watch()
        watch_imports()
        job.perform(desk / "files")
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
