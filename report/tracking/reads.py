"""What a run can depend on, and the present state of each such thing."""

import os
import stat
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from report.tracking.fingerprints import digest, file_digest

Kind = Literal[
    "file",  # the content of a file of data
    "source",  # the content of a file of code or style
    "library",  # an installed library, by the list of its files' hashes
    "log",  # SQLite's latest rows, of which a reader may leave an empty file behind
    "presence",  # whether a path is a file, a folder or a link, and to where
    "size",  # that, with its size
    "status",  # that, with its permissions and times
    "is folder",  # only that, which writers ask of a file that they are about to make
    "folder",  # the names in a folder
    "entries",  # those, each with its status
    "variable",
    "environment",  # the names of all variables
    "clock",  # the time, in a format of strftime
]
CONTENTS: tuple[Kind, ...] = ("file", "source")
LISTINGS: tuple[Kind, ...] = ("folder", "entries")
ENVIRONMENT: tuple[Kind, ...] = ("variable", "environment")
_NOT_THE_USERS = (".labpress", "__pycache__")


class Read(NamedTuple):
    kind: Kind
    name: str = ""

    def state(self, environment: Mapping[str, str]) -> str:
        try:
            match self.kind:
                case "file" | "source" | "library":
                    return file_digest(self.name)
                case "log":
                    return file_digest(self.name) if os.path.getsize(self.name) else ""
                case "presence":
                    return _presence(self.name)
                case "is folder":
                    return str(os.path.isdir(self.name))
                case "size":
                    return f"{_presence(self.name)} {os.path.getsize(self.name)}"
                case "status":
                    return _status(self.name)
                case "folder" | "entries":
                    return _listing(self.name, with_status=self.kind == "entries")
                case "variable":
                    return digest(repr(environment.get(self.name)))
                case "environment":
                    return digest(repr(sorted(environment)))
                case "clock":
                    return time.strftime(self.name, time.gmtime())
        except (OSError, ValueError):
            return ""

    def change(self, shown: str) -> str:
        """How to say that its state is another. `shown` is what the user calls the file."""
        match self.kind:
            case "library":
                return f"the library {Path(self.name).parent.name.partition('-')[0]} changed"
            case "folder" | "entries":
                return f"the files in {shown} changed"
            case "presence" if os.path.islink(self.name):
                return f"{shown} now links elsewhere"
            case "presence" | "is folder":
                return f"{shown} came or went"
            case "variable":
                return f"the environment variable {self.name} changed"
            case "environment":
                return "the environment changed"
            case "clock":
                return "it asks for the date or the time, which changed"
        return f"{shown} changed"


def as_rows(states: Mapping[Read, str]) -> list[list[str]]:
    """Reads with their states, in a form that JSON can hold."""
    return [[*read, state] for read, state in states.items()]


def from_rows(rows: Iterable[Any]) -> dict[Read, str]:
    return {Read(kind, name): state for kind, name, state in rows}


def _presence(path: str) -> str:
    kind = stat.S_IFMT(os.lstat(path).st_mode)
    if not stat.S_ISLNK(kind):
        return str(kind)
    return digest(repr([os.readlink(path), os.path.isdir(path), os.path.isfile(path)]))


def _status(path: str) -> str:
    status = os.stat(path) if os.path.exists(path) else os.lstat(path)
    times = f"{status.st_mtime_ns} {status.st_ctime_ns}"
    return f"{_presence(path)} {status.st_mode} {status.st_size} {times}"


def _listing(path: str, with_status: bool) -> str:
    with os.scandir(path) as entries:
        found = [
            (entry.name, entry.is_dir(), entry.is_symlink(), with_status and _status(entry.path))
            for entry in entries
            if entry.name not in _NOT_THE_USERS
        ]
    return digest(repr(sorted(found)))
