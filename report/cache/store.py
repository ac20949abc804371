"""The .labpress folder: for each step its last files, and what they were made from."""

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from report.tracking.fingerprints import digest, file_digest


@dataclass(frozen=True)
class Record:
    """Arguments, reads and files are kept as fingerprints, so the cache holds no secret."""

    arguments: dict[str, str]
    reads: list[list[str]]
    doubt: str | None
    warnings: list[str]
    files: dict[str, str]


class Cache:
    def __init__(self, top: Path, name: str) -> None:
        self._top = top
        self.folder = self.make(top / name)
        if not (ignore := top / ".gitignore").is_file() or ignore.read_bytes() != b"*\n":
            remove(ignore)
            ignore.write_bytes(b"*\n")

    def make(self, folder: Path) -> Path:
        """A folder in the cache, in place of any file that has taken its name."""
        if not folder.is_dir():
            if folder != self._top:
                self.make(folder.parent)
            with suppress(OSError):
                folder.unlink()
            folder.mkdir(exist_ok=True)
        return folder

    def files(self, slot: str) -> Path:
        return self.folder / slot / "files"

    def record(self, slot: str) -> Record | None:
        """The slot's record, unless it is missing or damaged."""
        with suppress(OSError, ValueError, TypeError):
            checksum, text = (self.folder / slot / "record").read_text("ascii").split(" ", 1)
            if checksum == digest(text):
                return Record(**json.loads(text))
        return None

    def is_whole(self, slot: str, record: Record) -> bool:
        folder = self.files(slot)
        return all(file_digest(folder / name) == known for name, known in record.files.items())

    def new_desk(self) -> Path:
        """A folder for one job to work in. The job of a killed build can spoil only its own."""
        desk = self.folder / "desks" / os.urandom(8).hex()
        self.make(desk / "files")
        return desk

    def keep(self, slot: str, desk: Path, record: Record) -> None:
        text = json.dumps(vars(record))
        (desk / "record").write_text(f"{digest(text)} {text}", "ascii")
        for name in set(os.listdir(desk)) - {"files", "log", "record"}:
            remove(desk / name)
        target = self.folder / slot
        self.make(target.parent)
        remove(target)
        desk.rename(target)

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
