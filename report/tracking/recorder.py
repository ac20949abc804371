"""Where the hooks report to: it keeps this process's trace, and a journal of it on disk."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from report.tracking.fingerprints import stamp
from report.tracking.libraries import is_platform, record_of
from report.tracking.originals import keep_original
from report.tracking.reads import CONTENTS, Kind, Read
from report.tracking.trace import ACTIONS, Event, Remark, Trace, Write, journal_line, read_journals

StrPath = str | os.PathLike[str]
_SYSTEM = ("/proc/", "/sys/", "/dev/null", "/dev/random", "/dev/urandom", "/dev/std")
# The rest of /dev/shm counts, since people keep data there to read it quickly.
_POOLS_MEMORY = tuple(f"/dev/shm/{start}" for start in ("joblib_", "psm_", "pym-", "sem."))
_NEVER_DATA = {".git", ".labpress", ".venv", "__pycache__"}


@dataclass(frozen=True)
class Journal:
    """Each process writes a file in the folder, named after itself and its ancestors.

    With `originals`, a file is copied there before it is first written.
    """

    folder: Path
    originals: Path | None = None
    lineage: str = "job"

    @property
    def is_of_a_pool(self) -> bool:
        return self.lineage != Journal.lineage

    def for_this_process(self) -> "Journal":
        return Journal(self.folder, self.originals, f"{self.lineage}-{os.getpid()}")

    def append(self, *events: Event) -> None:
        with open(self.folder / self.lineage, "ab") as file:
            file.write(b"".join(map(journal_line, events)))

    def of_descendants(self) -> list[Event]:
        return read_journals(self.folder.glob(f"{self.lineage}-*"))


class _Thread(threading.local):
    is_paused = False
    parts: tuple[Trace, ...] = ()


class Recorder:
    def __init__(self) -> None:
        self.trace = Trace()
        self.journal: Journal | None = None
        self.sources: dict[str, str] = {}
        """The text of each of the user's modules that has been imported, by its file."""
        self._thread = _Thread()
        self._parts: list[Trace] = []

    def start(self, journal: Journal) -> None:
        with self.paused():
            journal.append(*self.trace.events)
        self.journal = journal

    def forked(self) -> None:
        """A pool's worker enters each read in its own journal, even if its parent has made it."""
        if self.journal:
            self.journal = self.journal.for_this_process()
            self.keep_only_imports()

    def keep_only_imports(self) -> None:
        """What has been imported stays in the process, so whatever runs there depends on it."""
        self.trace = Trace(filter(_is_about_an_import, self.trace.events))

    @property
    def is_paused(self) -> bool:
        """Also during Python's teardown, when a hook would fail and take its caller with it."""
        return self._thread.is_paused or sys.is_finalizing()

    @contextmanager
    def paused(self) -> Iterator[None]:
        before, self._thread.is_paused = self._thread.is_paused, True
        try:
            yield
        finally:
            self._thread.is_paused = before

    @contextmanager
    def part(self, trace: Trace) -> Iterator[None]:
        """What this thread does meanwhile is entered in this trace too."""
        outer = self._thread.parts
        self._thread.parts = (*outer, trace)
        self._parts.append(trace)
        try:
            yield
        finally:
            self._parts.remove(trace)
            self._thread.parts = outer

    @property
    def parts(self) -> tuple[Trace, ...]:
        """Those that this thread works for. A side thread with none may be helping any."""
        if self._thread.parts or threading.current_thread() is threading.main_thread():
            return self._thread.parts
        return tuple(self._parts)

    def whole_run(self) -> Trace:
        """What all processes of this run have done so far."""
        with self.paused():
            return (
                Trace(read_journals(self.journal.folder.glob("*"))) if self.journal else self.trace
            )

    def remark(self, kind: Remark, text: str) -> None:
        self.enter(Event(kind, text))

    def read(self, kind: Kind, name: str = "") -> None:
        if any(trace.wants(kind, name) for trace in (self.trace, *self.parts)):
            with self.paused():
                before = stamp(name) if kind in CONTENTS else ""
                self.enter(Event(kind, name, Read(kind, name).state({}), before))

    def read_path(self, kind: Kind, path: StrPath) -> None:
        with self.paused():
            if is_ignored(name := absolute(path)):
                return
            if record := record_of(name):
                self.read("library", record)
            elif kind == "file" and _is_pipe_or_device(name):
                self.remark("unseen", "reads a pipe or a device")
            else:
                self.read(kind, name)

    def read_tree(self, path: StrPath) -> None:
        """A file, or a folder with all that is in it."""
        with self.paused():
            self.read_path("file", path)
            visited = set()
            for folder, folders, files in os.walk(path, followlinks=True):
                visited.add(os.path.realpath(folder))
                inner = {os.path.realpath(os.path.join(folder, name)): name for name in folders}
                folders[:] = {inner[real] for real in inner.keys() - visited} - _NEVER_DATA
                self.read_path("folder", folder)
                for file in files:
                    self.read_path("file", os.path.join(folder, file))

    def write(self, kind: Write, path: StrPath) -> None:
        """Call it before the write."""
        with self.paused():
            if not is_ignored(name := absolute(path)) and not record_of(name):
                if self.journal and self.journal.originals and kind in ("made", "changed"):
                    keep_original(name, self.journal.originals)
                self.enter(Event(kind, name))

    def enter(self, event: Event) -> None:
        event = event._replace(time=time.time_ns())
        if self.journal and self.trace.wants(event.kind, event.name):
            with self.paused():
                self.journal.append(event)
        # A pool's worker serves one cached call after another. It forgets what it does, so that
        # each call learns of its own writes, and of its reads of what was written for another.
        is_forgotten = self.journal and self.journal.is_of_a_pool and event.kind in ACTIONS
        for trace in self.parts if is_forgotten else (self.trace, *self.parts):
            trace.add(event)


def _is_about_an_import(event: Event) -> bool:
    is_code = event.kind == "source" and event.name.endswith((".py", ".so", ".pyd"))
    return is_code or event.kind in ("library", "variable", "unseen library")


def absolute(path: StrPath) -> str:
    # Not abspath, which would take the wrong way out of a linked folder at "..".
    return str(Path(path).absolute())


def is_ignored(name: str) -> bool:
    is_the_systems = f"{name}/".startswith(_SYSTEM + _POOLS_MEMORY)
    return is_the_systems or is_platform(name) or "__pycache__" in name


def _is_pipe_or_device(name: str) -> bool:
    return os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name)


recorder = Recorder()
