"""Temporary copies of the project, and the edits that are made to them."""

import os
import shutil
import signal
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.measure import ROOT, processes_in

EDITED_DATA = "data/boston.csv"


def sentence(draft: int) -> str:
    return f"This is draft {draft} of the report."


@contextmanager
def project_copy(source: Path = ROOT, files: Mapping[str, str] = {}) -> Iterator[Path]:
    """With no cache and no output, and with these files written in."""
    with folder_with(files) as folder:
        shutil.copy(source / "report.toml", folder)
        for part in ("experiments", "templates", "data"):
            shutil.copytree(source / part, folder / part, ignore=shutil.ignore_patterns("*.pyc"))
        yield folder


@contextmanager
def folder_with(files: Mapping[str, str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        for file, text in files.items():
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_text(text, "utf-8")
        try:
            yield folder
        finally:
            for process in processes_in(folder):  # kernels and hosts outlive their commands
                with suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)


def edit_data(folder: Path) -> None:
    """Add one to the first cell, which changes the results but none of the conclusions."""
    head, rows = (folder / EDITED_DATA).read_text().split("\n", 1)
    cell, rest = rows.split(",", 1)
    (folder / EDITED_DATA).write_text(f"{head}\n{float(cell) + 1},{rest}")
