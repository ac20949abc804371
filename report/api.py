"""Building from Python. The command line calls the same functions."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from report import pipeline
from report.cache.runner import Listener
from report.errors import InputError, nearest
from report.project.config import load_project, single_report
from report.project.model import Project
from report.results import Json, Results, table_rows
from report.stages import Edition
from report.workers.pool import Workers

if TYPE_CHECKING:
    import pandas as pd

Place = str | os.PathLike[str]


@dataclass(frozen=True)
class Published:
    """One report in a site."""

    folder: Path

    @property
    def page(self) -> Path:
        return self.folder / "index.html"

    @property
    def pdf(self) -> Path | None:
        file = self.folder / f"{self.folder.name}.pdf"
        return file if file.exists() else None

    @property
    def values(self) -> Json:
        return Results.load(self.folder).values

    def table(self, key: str) -> "pd.DataFrame":
        import pandas as pd

        tables = Results.load(self.folder).tables
        if key not in tables:
            raise InputError(f'There is no table "{key}". {nearest(key, tables)}')
        return pd.DataFrame(table_rows(self.folder, tables[key]), columns=tables[key]["columns"])


@dataclass(frozen=True)
class Site:
    """`changed` names the files that this build wrote or removed."""

    folder: Path
    reports: dict[str, Published]
    changed: list[str]


class Echo(Listener):
    """Passes on what experiments print and warn, and nothing else."""

    def printed(self, subject: str, text: str) -> None:
        self._write(text, sys.stdout)

    def warned(self, subject: str, message: str) -> None:
        self._write(f"{subject}: warning: {message}\n".removeprefix(": "), sys.stderr)

    def _write(self, text: str, stream: TextIO) -> None:
        print(text, end="", file=stream, flush=True)


def build(
    project: Place = ".",
    *,
    out: Place | None = None,
    pdf: bool = True,
    force: bool = False,
    jobs: int | None = None,
    handout: bool = False,
    history: Place | None = None,
    listener: Listener | None = None,
) -> Site:
    """Build every report of a project, as `labpress build` does."""
    loaded = load_project(Path(project))
    loaded = replace(loaded, history=Path(history)) if history else loaded
    edition = Edition("handout" if handout else "site", pdf, pdf)
    options = pipeline.Options(Path(out or loaded.root / edition.name), edition, force)
    return _built(loaded, options, jobs, listener)


def run(
    experiment: str,
    params: Mapping[str, Any] | None = None,
    *,
    out: Place | None = None,
    pdf: bool = True,
    listener: Listener | None = None,
) -> Published:
    """Build one report with no project file, as `labpress run` does."""
    project = single_report(Path(), experiment, dict(params or {}))
    folder = Path(out or Path("runs", experiment))
    options = pipeline.Options(folder, Edition("site", pdf, pdf), cache=f"run-{experiment}")
    return _built(project, options, None, listener).reports[experiment]


def verify(
    project: Place = ".", *, out: Place | None = None, listener: Listener | None = None
) -> list[str]:
    """Recompute with no cache, and list each published value and table that differs."""
    loaded = load_project(Path(project))
    with Workers(loaded.root) as workers:
        return pipeline.verify(
            loaded, Path(out or loaded.root / "site"), workers, listener or Echo()
        )


def describe(experiment: str) -> Json:
    """An experiment's summary and parameters."""
    project = single_report(Path(), experiment, {})
    options = pipeline.Options(Path("runs", experiment), Edition(), cache=f"run-{experiment}")
    with (
        Workers(project.root) as workers,
        pipeline.open_stages(project, options, workers, Echo()) as stages,
    ):
        return stages.describe(experiment)


def _built(
    project: Project, options: pipeline.Options, jobs: int | None, listener: Listener | None
) -> Site:
    with Workers(project.root, jobs) as workers:
        changed = pipeline.build(project, options, workers, listener or Echo())
    out = options.out.resolve()
    return Site(
        out,
        {name: Published(out / name) for name in project.names if (out / name).is_dir()},
        changed,
    )
