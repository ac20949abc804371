"""What a step can depend on, and the present state of each such thing."""

import datetime
import hashlib
import io
import os
import pickle
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple


class Read(NamedTuple):
    kind: str
    name: str = ""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def value_digest(value: object) -> str:
    """By its pickle, because the repr of an array or a table leaves most of it out."""
    pickler = pickle.Pickler(content := io.BytesIO())
    pickler.fast = True  # or the bytes would depend on which equal parts are the same object
    try:
        pickler.dump(value)
    except (ValueError, RecursionError):  # it contains itself
        content.write(pickle.dumps(value))
    return hashlib.sha256(content.getvalue()).hexdigest()


def file_digest(path: str | Path) -> str:
    """The SHA-256 of a file, or nothing where there is no readable file."""
    try:
        if not os.path.isfile(path):  # opening a pipe would wait for ever
            return ""
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def fingerprint(read: Read, environment: Mapping[str, str]) -> str:
    try:
        match read.kind:
            case "file" | "library":
                return file_digest(read.name)
            case "journal":  # SQLite's latest rows; a reader may leave an empty one behind
                return file_digest(read.name) if os.path.getsize(read.name) else ""
            case "folder":
                with os.scandir(read.name) as entries:
                    names = {(entry.name, entry.is_dir()) for entry in entries}
                return digest(repr(sorted(names - {(".labpress", True), ("__pycache__", True)})))
            case "presence":
                return str(stat.S_IFMT(os.stat(read.name).st_mode))
            case "size":
                return str(os.stat(read.name).st_size)
            case "time":
                return str(os.stat(read.name).st_mtime_ns)
            case "variable":
                return digest(repr(environment.get(read.name)))
            case "environment":
                return digest(repr(sorted(environment)))
            case _:
                return str(datetime.datetime.now(datetime.UTC).date())
    except (OSError, ValueError):
        return ""


def explain(read: Read, name: str) -> str:
    """Why a step runs again. `name` is what the user calls the file."""
    return {
        "library": f"the library {Path(read.name).parent.name.partition('-')[0]} changed",
        "folder": f"the files in {name} changed",
        "presence": f"{name} came or went",
        "variable": f"the environment variable {read.name} changed",
        "environment": "the environment changed",
        "day": "it asks for the date, which changed",
    }.get(read.kind, f"{name} changed")
