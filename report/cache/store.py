"""The .labpress folder: for each step its last files, and what they were made from."""

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from report.tracking.fingerprints import digest, file_digest
from report.tracking.reads import Read, as_rows, from_rows
from report.workers.workspace import Workspace

_WORKSPACES = "work"


@dataclass(frozen=True)
class Record:
    """Arguments, reads and files are kept as fingerprints, so the cache holds no secret."""

    arguments: dict[str, str]
    reads: dict[Read, str]
    never_reused_because: str
    warnings: list[str]
    files: dict[str, str]
    outputs: dict[str, str]
    """What the user's code wrote, wherever that was."""


class Cache:
    def __init__(self, top: Path, name: str) -> None:
        self.top = top
        self.folder = self.make(top / name)
        if not (ignore := top / ".gitignore").is_file() or ignore.read_bytes() != b"*\n":
            remove(ignore)
            ignore.write_bytes(b"*\n")

    def make(self, folder: Path) -> Path:
        """A folder in the cache, in place of any file that has taken its name."""
        if not folder.is_dir():
            if folder != self.top:
                self.make(folder.parent)
            with suppress(OSError):
                folder.unlink()
            folder.mkdir(exist_ok=True)
        return folder

    def files(self, key: str) -> Path:
        return self.folder / key / "files"

    def record(self, key: str) -> Record | None:
        """Unless it is missing or damaged."""
        with suppress(OSError, ValueError, TypeError):
            checksum, text = (self.folder / key / "record").read_text("ascii").split(" ", 1)
            if checksum == digest(text):
                stored = json.loads(text)
                return Record(**stored | {"reads": from_rows(stored["reads"])})
        return None

    def is_whole(self, key: str, record: Record) -> bool:
        folder = self.files(key)
        return all(file_digest(folder / name) == known for name, known in record.files.items())

    def new_workspace(self) -> Workspace:
        """Each job has its own, so that the job of a killed build can spoil no other."""
        workspace = Workspace(self.make(self.folder / _WORKSPACES / os.urandom(8).hex()))
        workspace.create()
        return workspace

    def clear_workspaces(self) -> None:
        self.prune(_WORKSPACES)

    def keep(self, key: str, workspace: Workspace, record: Record) -> None:
        text = json.dumps(vars(record) | {"reads": as_rows(record.reads)})
        for name in set(os.listdir(workspace.folder)) - {workspace.files.name}:
            remove(workspace.folder / name)
        (workspace.folder / "record").write_text(f"{digest(text)} {text}", "ascii")
        target = self.folder / key
        self.make(target.parent)
        remove(target)
        workspace.folder.rename(target)

    def prune(self, group: str, keep: Iterable[str] = ()) -> None:
        if (self.folder / group).is_dir():
            for name in set(os.listdir(self.folder / group)).difference(keep):
                remove(self.folder / group / name)


def digests(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files}


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
