"""Building from Python. The command line calls the same functions."""

import os
import sys
import threading
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TextIO

from report import pipeline
from report.cache.runner import Listener
from report.project.audience import Audience, for_audience
from report.project.config import load_project, single_report
from report.project.model import Project
from report.publish import links
from report.results import Json, SavedResults
from report.workers.pool import Workers

Place = str | os.PathLike[str]


@dataclass(frozen=True)
class Published(SavedResults):
    """One report in a site."""

    @property
    def page(self) -> Path:
        return self.folder / "index.html"

    @property
    def pdf(self) -> Path | None:
        file = self.folder / f"{self.folder.name}.pdf"
        return file if file.exists() else None


@dataclass(frozen=True)
class Site:
    """`changed` names the files that this build wrote or removed.

    `links` are the private tables, outside the site, of the addresses of students' sheets.
    """

    folder: Path
    reports: dict[str, Published]
    changed: list[str]
    links: tuple[Path, ...] = ()


class Echo(Listener):
    """Passes on what experiments print and warn, and nothing else."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._is_one_of_several = False
        self._unfinished_line: str | None = None

    def planned(self, reports: int) -> None:
        self._is_one_of_several = reports > 1

    def printed(self, subject: str, text: str) -> None:
        """Reports run side by side, so each line says which it is from."""
        label = f"{subject} | " if self._is_one_of_several else ""
        with self._lock:
            for line in text.splitlines(keepends=True):
                if self._unfinished_line != subject:
                    self._end_line()
                    line = label + line
                self._write(line, sys.stdout)
                self._unfinished_line = None if line.endswith(("\n", "\r")) else subject

    def warned(self, subject: str, message: str) -> None:
        self._tell(f"{subject}: warning: {message}".removeprefix(": "), sys.stderr)

    def _tell(self, line: str, stream: TextIO) -> None:
        with self._lock:
            self._end_line()
            self._write(f"{line}\n", stream)

    def _end_line(self) -> None:
        if self._unfinished_line is not None:
            self._write("\n", sys.stdout)
        self._unfinished_line = None

    def _write(self, text: str, stream: TextIO) -> None:
        print(text, end="", file=stream, flush=True)


def build(
    project: Place = ".",
    *,
    only: Iterable[str] = (),
    out: Place | None = None,
    pdf: bool = True,
    force: bool = False,
    keep_going: bool = False,
    overwrite: bool = False,
    jobs: int | None = None,
    handout: bool = False,
    public: bool = False,
    history: Place | None = None,
    listener: Listener | None = None,
) -> Site:
    """Build the reports of a project, as `labpress build` does."""
    listener = listener or Echo()
    loaded = _load(project, listener)
    loaded = replace(loaded, history=Path(history)) if history else loaded
    audience = Audience.STUDENTS if handout else Audience.PUBLIC if public else Audience.AUTHOR
    options = pipeline.Options(
        out=Path(out or loaded.root / audience),
        audience=audience,
        has_pdfs=pdf,
        only=(only,) if isinstance(only, str) else tuple(only),
        force=force,
        overwrite=overwrite,
        keep_going=keep_going,
    )
    return _built(loaded, options, jobs, listener)


def run(
    experiment: Place,
    params: Mapping[str, Any] | None = None,
    *,
    out: Place | None = None,
    pdf: bool = True,
    listener: Listener | None = None,
) -> Published:
    """Build one experiment or notebook with no project file, as `labpress run` does."""
    project = single_report(Path(), os.fspath(experiment), dict(params or {}))
    name = project.reports[0].name
    options = pipeline.Options(Path(out or Path("runs", name)), has_pdfs=pdf)
    return _built(project, options, None, listener or Echo()).reports[name]


def verify(
    project: Place = ".", *, out: Place | None = None, listener: Listener | None = None
) -> list[str]:
    """Recompute with no cache, and list each published value and table that differs."""
    listener = listener or Echo()
    loaded = _load(project, listener)
    with Workers(loaded.root) as workers:
        return pipeline.verify(loaded, Path(out or loaded.root / "site"), workers, listener)


def describe(experiment: str) -> Json:
    """An experiment's summary and parameters."""
    project = single_report(Path(), experiment, {})
    options = pipeline.Options(Path("runs", project.reports[0].name))
    with Workers(project.root) as workers:
        return pipeline.describe(project, options, workers, Echo())


def _load(project: Place, listener: Listener) -> Project:
    """What is doubtful in a roster, such as its encoding, comes as a warning."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        loaded = load_project(Path(project))
    for warning in caught:
        listener.warned("", str(warning.message))
    return loaded


def _built(
    project: Project, options: pipeline.Options, jobs: int | None, listener: Listener
) -> Site:
    with Workers(project.root, jobs, project.is_single_run, lingers=_is_at_a_terminal()) as workers:
        changed = pipeline.build(project, options, workers, listener)
    out, shown = options.out.resolve(), for_audience(project, options.audience)
    reports = {
        r.name: Published(out / r.folder) for r in shown.reports if (out / r.folder).is_dir()
    }
    tables = [name for name in links.link_tables(shown) if name.endswith(".csv")]
    return Site(out, reports, changed, tuple(project.root / links.FOLDER / n for n in tables))


def _is_at_a_terminal() -> bool:
    """Then another build is likely to follow soon, as it is not under cron or in CI."""
    return os.isatty(0) and not os.environ.get("CI")
