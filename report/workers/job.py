"""Work for a worker, as the build describes it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from report.project.imports import Import
from report.workers.context import Context

Imports = tuple[Import, ...]


class Job(ABC):
    """Each kind is a frozen dataclass, whose fields are its arguments.

    The command's own process makes jobs, so their modules import large libraries only in methods.
    """

    host: ClassVar[str]
    """Jobs that need the same libraries name the same host."""

    runs_users_code: ClassVar[bool] = False

    @staticmethod  # noqa: B027
    def warm_up() -> None:
        """Import what all jobs of this kind need, before there is one."""

    def prepare(self) -> None:  # noqa: B027
        """Load what this job needs and later ones may too. It must change no result."""

    def imports(self, root: Path) -> tuple[Imports, ...]:
        """What to import ahead, in stages. Jobs share a stage if they share all before it."""
        return ()

    def imports_to_come(self, root: Path) -> tuple[Imports, ...]:
        """Those of the job that usually follows this one, to be begun meanwhile."""
        return ()

    @property
    def declared_inputs(self) -> tuple[str, ...] | None:
        """The user's word that nothing but these is read unseen."""
        return getattr(self, "inputs", None)

    @abstractmethod
    def perform(self, folder: Path) -> None:
        """Write the job's files in this folder."""


@dataclass(frozen=True)
class Order:
    """A job, and how to run it. `originals` is where to keep the files that it overwrites."""

    job: Job
    context: Context
    originals: Path | None = None
    terminal: str | None = None
    """Its standard input, where the host has none to hand down."""
