"""The build's side of the workers: handing out jobs, following them and stopping them."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from pathlib import Path
from typing import Self

from report.errors import BuildError, LabpressError
from report.tracking.fingerprints import file_digest
from report.tracking.libraries import engine_fingerprint, installation_stamp
from report.tracking.reads import CONTENTS
from report.workers.job import Imports, Job, Order
from report.workers.process import KILLED, Child, Line
from report.workers.request import Request
from report.workers.workspace import Workspace

# Elsewhere a fork is missing, or unsafe once system libraries are loaded.
FORKS = sys.platform == "linux"
_UNLESS_SET = {
    # Idle numerical threads soon sleep, or they would spin on cores that other jobs need.
    "GOMP_SPINCOUNT": "3000",
    "KMP_BLOCKTIME": "1",
    "OPENBLAS_THREAD_TIMEOUT": "18",
    # Or glibc hands each temporary array back to the system, and has to fault it in again.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}
_ALWAYS = {
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "SOURCE_DATE_EPOCH": "315532800",
    "TZ": "UTC0",
}
_LOOK_AT_LOG_SECONDS = 0.1
_NEARLY_FULL_BYTES = 2**20
_QUOTED_OF_LOG = 4000


class Workers:
    """With `has_terminal`, jobs read the command's standard input, as a debugger needs.

    With `lingers`, the hosts of one build are left for the next.
    """

    def __init__(
        self, root: Path, jobs: int | None = None, has_terminal: bool = False, lingers: bool = False
    ) -> None:
        self.root = root
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        self.jobs = jobs or cores + 1  # one more, so that no core waits for the last report
        self.environment = _UNLESS_SET | os.environ | _ALWAYS
        self.engine = engine_fingerprint(root)
        self.accepts_jobs = True
        self.files_read: set[str] = set()
        self.files_written: set[str] = set()
        self._stdin = 0 if has_terminal and sys.__stdin__ else subprocess.DEVNULL
        self._lingers = lingers and FORKS
        self._lines: list[Line] = []
        self._running: set[Workspace] = set()
        self._installation = installation_stamp()
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def warm(self, kind: type[Job], imports: tuple[Imports, ...] = ()) -> None:
        """Have a host import its libraries while other work goes on."""
        if FORKS:
            self._line().send(Request(kind, (kind.host, *imports)))

    def perform(
        self,
        order: Order,
        workspace: Workspace,
        started: Callable[[], None],
        printed: Callable[[str], None],
    ) -> LabpressError | None:
        """Run a job to its end, and return its failure."""
        if self._lingers and self._stdin != subprocess.DEVNULL:
            order = replace(order, terminal=os.ttyname(self._stdin))
        workspace.order.write_bytes(pickle.dumps(order))
        running = self._start(order.job, workspace)
        started()
        self._running.add(workspace)
        try:
            status = _follow(running, workspace.log, printed)
        finally:
            self._running.discard(workspace)
        return _crash(status, workspace) if status or not workspace.is_finished else workspace.error

    def outdated_reads(self) -> set[str]:
        """The files that running jobs have read, and that something else has since changed."""
        outdated = set()
        for trace in [workspace.trace() for workspace in list(self._running)]:
            touched = set(trace.changed_meanwhile())
            read = (e for e in trace.events if e.kind in CONTENTS and e.name in touched)
            outdated |= {event.name for event in read if file_digest(event.name) != event.state}
        return outdated

    def renew(self) -> None:
        """Between builds: let go of hosts whose libraries have since been replaced."""
        if self._installation != (now := installation_stamp()):
            self._installation = now
            self._end_lines()

    def stop(self) -> None:
        self.accepts_jobs = False
        self._end_lines()

    def _end_lines(self) -> None:
        with self._lock:
            for line in self._lines:
                line.leave()
            self._lines.clear()

    def _start(self, job: Job, workspace: Workspace) -> Future[int]:
        if not FORKS:
            return self._line(single_job=workspace.folder).status
        return self._line().send(Request(type(job), (job.host, *job.imports(self.root)), workspace))

    def _line(self, single_job: Path | None = None) -> Line:
        with self._lock:
            if not self.accepts_jobs:
                raise BuildError("The build was stopped.")
            self._lines = [line for line in self._lines if not line.status.done()]
            if single_job or not self._lines:
                self._lines.append(
                    self._lingering() or Child(self.root, self.environment, self._stdin, single_job)
                )
            return self._lines[-1]

    def _lingering(self) -> Line | None:
        if not self._lingers:
            return None
        from report.workers.lingering import lingering_hosts

        return lingering_hosts(self.root, self.environment, repr([self.engine, self._installation]))


def _follow(running: Future[int], log: Path, printed: Callable[[str], None]) -> int:
    """Pass on what the job prints until it ends."""
    with log.open(encoding="utf-8", errors="replace") as file:
        ended = False
        while not ended:
            ended = bool(wait([running], timeout=_LOOK_AT_LOG_SECONDS).done)
            if text := file.read():
                printed(text)
    return running.result()


def _crash(status: int, workspace: Workspace) -> BuildError:
    if shutil.disk_usage(workspace.folder).free < _NEARLY_FULL_BYTES:
        return BuildError("No space left on device.")
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    hint = " It may have run out of memory." if status == KILLED else ""
    log = workspace.log.read_text("utf-8", errors="replace")[-_QUOTED_OF_LOG:]
    message = f"The worker process ended before its work was done ({cause}).{hint}\n{log}"
    return BuildError(message.rstrip())
