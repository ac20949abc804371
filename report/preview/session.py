"""The loop that builds a project, shows it and waits for a change."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from report import pipeline
from report.cache.runner import Listener
from report.errors import InputError
from report.preview.changes import Changes
from report.preview.server import Server
from report.project.audience import Audience
from report.project.config import load_project
from report.project.model import Project
from report.render.document.jobs import WritePage
from report.workers.pool import Workers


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
        self._changes = Changes(self._root)
        self._building = threading.Lock()

    def serve(self, port: int | None) -> None:
        with (
            suppress(KeyboardInterrupt),
            Server(self._options.out, port, self._pdf) as server,
            self._workers,
            self._changes,
        ):
            threading.Thread(target=server.serve_forever, daemon=True).start()
            self._say(f"Serving at http://127.0.0.1:{server.server_address[1]}/ (Ctrl-C stops)")
            while True:
                started = time.time()
                changed, error = self._build()
                ended = time.time()
                read = map(Path, self._workers.files_read)
                self._changes.follow(file for file in read if ".labpress" not in file.parts)
                server.announce(changed, error)
                self._changes.wait(started, ended)

    def _build(self) -> tuple[list[str], str]:
        """The files that changed, and the error if there was one."""
        try:
            with self._project() as project:
                # A build that fails does not tell what it read.
                self._changes.follow(_paths_in_parameters(project))
                changed = pipeline.build(project, self._options, self._workers, self._listener)
        except Exception as error:  # whatever it is, the next edit may mend it
            self._say(f"labpress: {error}")
            return [], str(error)
        self._say("The preview is up to date.")
        return changed, ""

    def _pdf(self, name: str) -> bytes | None:
        """PDFs are slow, so each waits until someone follows its link."""
        with self._project() as project:
            pdf = pipeline.pdf(project, name, self._options, self._workers, self._listener)
        if pdf:
            self._say(f"Made {name}.pdf.")
        return pdf

    @contextmanager
    def _project(self) -> Iterator[Project]:
        """The project as it is now, for one build at a time."""
        with self._building:
            try:
                yield load_project(self._root)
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
