"""Short texts that differ whenever the content that they stand for does."""

import hashlib
import io
import os
import pickle
from pathlib import Path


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


def stamp(path: str | Path) -> str:
    """Differs after any write to a file, even one that puts the old content back."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
