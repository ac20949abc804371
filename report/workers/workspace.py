"""The folder in which one job works, and through which it talks to the build."""

import pickle
from dataclasses import dataclass
from pathlib import Path

from report.errors import LabpressError
from report.tracking.trace import Trace, read_journals


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @property
    def files(self) -> Path:
        """What the job makes."""
        return self.folder / "files"

    @property
    def log(self) -> Path:
        """What it prints."""
        return self.folder / "log"

    @property
    def journals(self) -> Path:
        return self.folder / "journals"

    @property
    def order(self) -> Path:
        return self.folder / "order"

    def create(self) -> None:
        self.files.mkdir()
        self.journals.mkdir()
        self.log.touch()

    def trace(self) -> Trace:
        """What the job and its pools have read and written so far."""
        return Trace(read_journals(self.journals.glob("*")))

    def finish(self, error: LabpressError | None) -> None:
        (self.folder / "error").write_bytes(pickle.dumps(error))

    @property
    def is_finished(self) -> bool:
        return (self.folder / "error").exists()

    @property
    def error(self) -> LabpressError | None:
        error: LabpressError | None = pickle.loads((self.folder / "error").read_bytes())
        return error
