"""The loop that watches a project and rebuilds it."""

import queue
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import watchfiles

from report import pipeline
from report.errors import InputError, LabpressError
from report.preview.server import Server
from report.project.config import load_project
from report.stages import RENDER, Edition
from report.steps.runner import Listener
from report.steps.workers import Workers


class Preview:
    """Builds into the cache, so that a draft never touches site/ or the history."""

    def __init__(self, root: Path, handout: bool, listener: Listener, say: Callable[[str], None]):
        if not root.is_dir():
            raise InputError(f"There is no project folder {root}.")
        self._root, self._listener, self._say = root.resolve(), listener, say
        self._edition = "handout" if handout else "site"
        self._out = self._root / ".labpress" / f"preview-{self._edition}"
        self._workers = Workers(self._root)
        self._changes = queue.SimpleQueue[Path]()
        self._watched: set[Path] = set()
        self._ending = threading.Event()
        self._building = threading.Lock()

    def serve(self, port: int | None) -> None:
        with self._workers, Server(self._out, port, lambda: self._build(pdfs=True)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            self._say(f"Serving at http://127.0.0.1:{server.server_port}/ (Ctrl-C stops)")
            self._watch(self._root)
            try:
                while True:
                    started = time.time()
                    server.announce(self._build(pdfs=False))
                    self._await_change(started, time.time())
            except KeyboardInterrupt:
                pass
            finally:
                self._ending.set()

    def _build(self, pdfs: bool) -> str:
        """PDFs are slow, so they wait until someone follows a link to one. Returns the error."""
        options = pipeline.Options(self._out, Edition(self._edition, makes_pdfs=pdfs))
        with self._building:
            try:
                project = replace(load_project(self._root), history=None)
                pipeline.build(project, options, self._workers, self._listener)
            except (LabpressError, OSError) as error:
                self._say(f"labpress: {error}")
                return str(error)
            finally:
                self._workers.accepts_jobs = True
                self._workers.warm(RENDER)
        return ""

    def _await_change(self, started: float, ended: float) -> None:
        names = [name for name in self._workers.files_read if ".labpress" not in name]
        inputs = {Path(name).resolve() for name in names}
        for folder in {file.parent for file in inputs if not file.is_relative_to(self._root)}:
            if folder.is_dir() and folder not in self._watched:
                self._watch(folder)

        def matters(path: Path) -> bool:
            if path in inputs or path.suffix in (".py", ".md", ".toml"):
                return True
            # What an experiment wrote during the build must not set off another.
            is_echo = path.exists() and started - 0.05 <= path.stat().st_mtime <= ended
            return path.is_relative_to(self._root) and not is_echo

        while not matters(self._changes.get()):
            pass
        while not self._changes.empty():
            self._changes.get()

    def _watch(self, folder: Path) -> None:
        self._watched.add(folder)
        skipped = [*watchfiles.DefaultFilter.ignore_dirs, ".labpress"]
        batches = watchfiles.watch(
            folder,
            watch_filter=watchfiles.DefaultFilter(ignore_dirs=skipped),
            step=10,
            stop_event=self._ending,
            recursive=folder == self._root,
            ignore_permission_denied=True,
        )

        def forward() -> None:
            for batch in batches:
                for _, name in batch:
                    self._changes.put(Path(name))

        threading.Thread(target=forward).start()
