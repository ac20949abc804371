"""The loop that builds a project, shows it and waits for a change."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from report import pipeline
from report.cache.runner import Listener
from report.errors import InputError
from report.preview.cancelling import Cancelled, Canceller
from report.preview.changes import Changes
from report.preview.server import Server
from report.project.audience import Audience, for_audience
from report.project.config import load_project, project_sources
from report.project.model import Project
from report.render.document.jobs import WritePage
from report.workers.pool import Workers

Outcome = TypeVar("Outcome")


class Preview:
    """Builds into the cache, so that a draft never touches site/ or the history."""

    def __init__(self, root: Path, handout: bool, listener: Listener, say: Callable[[str], None]):
        if not root.is_dir():
            raise InputError(f"There is no project folder {root}.")
        self._root, self._listener, self._say = root.resolve(), listener, say
        audience = Audience.STUDENTS if handout else Audience.AUTHOR
        out = self._root / f".labpress/preview-{audience}"
        self._options = pipeline.Options(out, audience, is_draft=True)
        self._workers = Workers(self._root)
        self._canceller = Canceller(self._root, self._workers)
        self._changes = Changes(self._root, self._canceller.notice_change)
        self._building = threading.Lock()
        self._address = ""
        self._pointed_to: set[str] = set()

    def serve(self, port: int | None) -> None:
        with (
            suppress(KeyboardInterrupt),
            Server(self._options.out, port, self._pdf) as server,
            self._workers,
            self._changes,
        ):
            threading.Thread(target=server.serve_forever, daemon=True).start()
            self._address = f"http://127.0.0.1:{server.server_address[1]}/"
            self._say(f"Serving at {self._address} (Ctrl-C stops)")
            while True:
                server.announce_start()
                started = time.time()
                changed, error = self._build()
                ended = time.time()
                read = map(Path, self._workers.files_read)
                self._changes.follow(file for file in read if ".labpress" not in file.parts)
                server.announce_end(changed, error)
                self._changes.wait(started, ended)

    def _build(self) -> tuple[list[str], str]:
        """The files that changed, and the error if there was one."""

        def build(project: Project) -> list[str]:
            changed = pipeline.build(project, self._options, self._workers, self._listener)
            self._point_to_unlisted_sheets(project)
            return changed

        try:
            changed = self._on_latest(build)
        except Exception as error:  # whatever it is, the next edit may mend it
            self._say(f"labpress: {error}")
            return [], str(error)
        self._say("The preview is up to date.")
        return changed, ""

    def _point_to_unlisted_sheets(self, project: Project) -> None:
        """No page of a handout links to a student's sheet, so name one for each roster."""
        reports = for_audience(project, self._options.audience).reports
        sheets = {report.entry: report.folder for report in reports if report.secret_folder}
        for roster in sorted(sheets.keys() - self._pointed_to):
            self._say(f"A sheet of {roster} is at {self._address}{sheets[roster]}/")
        self._pointed_to = set(sheets)

    def _pdf(self, name: str) -> bytes | None:
        """PDFs are slow, so each waits until someone follows its link."""

        def make(project: Project) -> bytes | None:
            return pipeline.pdf(project, name, self._options, self._workers, self._listener)

        if pdf := self._on_latest(make):
            self._say(f"Made {name}.pdf.")
        return pdf

    def _on_latest(self, work: Callable[[Project], Outcome]) -> Outcome:
        """One piece of work at a time, begun again whenever a save makes it obsolete."""
        with self._building:
            while True:
                # A build that fails does not tell what it read.
                self._changes.follow(project_sources(self._root))
                project = load_project(self._root)
                self._changes.follow(_paths_in_parameters(project))
                try:
                    with self._canceller.overseeing(project):
                        return work(project)
                except Cancelled:
                    self._say("Starting again, because what was running is out of date.")
                finally:
                    # A failure stops the workers, and the next edit should not wait for them.
                    self._workers.accepts_jobs = True
                    self._workers.warm(WritePage)


def _paths_in_parameters(project: Project) -> Iterator[Path]:
    """Every text that could name a file. Only the experiment knows which of them do."""
    for report in project.reports:
        for value in report.params.values():
            for item in value if isinstance(value, list | tuple) else [value]:
                if isinstance(item, str) and Path(item).name:
                    yield project.root / os.path.expanduser(item)
