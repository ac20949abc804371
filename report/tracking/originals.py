"""Copies of files from before a run first wrote them, so that they can be put back."""

import os
import shutil
from pathlib import Path

from report.tracking.fingerprints import digest


def keep_original(name: str, originals: Path) -> None:
    real = os.path.realpath(name)
    copy = originals / digest(real)
    if not (label := copy.with_suffix(".name")).exists() and not os.path.isdir(real):
        if os.path.isfile(real):
            shutil.copy2(real, copy)
        label.write_bytes(os.fsencode(real))


def restore_originals(originals: Path) -> None:
    """A file that was not there before is removed."""
    for label in originals.glob("*.name"):
        file, copy = Path(os.fsdecode(label.read_bytes())), label.with_suffix("")
        if copy.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(copy, file)
        elif file.is_file():
            file.unlink()
