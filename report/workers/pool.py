"""The build's side of the worker processes: starting them, handing out jobs and stopping them."""

import os
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Self

from report.errors import BuildError
from report.project.files import ENGINE
from report.workers.job import Job

# Elsewhere a fork is missing, or unsafe once system libraries are loaded.
FORKS = sys.platform == "linux"
JOBS_VARIABLE = "LABPRESS_JOBS"
_UNLESS_SET = {
    # Threads in BLAS change the last digits of results, and would compete with other jobs.
    "OMP_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # Or glibc hands each temporary array back to the system, and has to fault it in again.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}
_START = (
    "import sys; sys.path.append(sys.argv.pop(1)); import report; sys.path.pop();"
    "from report.workers.host import serve; serve(sys.argv[1], sys.argv[2] == 'True')"
)


class Host:
    def __init__(self, kind: type[Job], root: Path, environment: dict[str, str]) -> None:
        name = f"{kind.__module__}:{kind.__name__}"
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-c", _START, str(ENGINE.parent), name, str(FORKS)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            cwd=root,
            env=environment,
            start_new_session=True,
        )
        self.is_alive = True
        self._waiting: dict[str, Future[int]] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def submit(self, desk: Path) -> Future[int]:
        """The exit status of the job on this desk."""
        assert self.process.stdin
        status: Future[int] = Future()
        with self._lock, suppress(OSError):  # a dead host is answered for by _listen
            if self.is_alive:
                self._waiting[desk.name] = status
                self.process.stdin.write(os.fsencode(desk) + b"\n")
            else:
                status.set_result(self.process.returncode)
        return status

    def stop(self) -> None:
        with suppress(OSError):
            if FORKS and self.is_alive:
                os.killpg(self.process.pid, 9)
            self.process.kill()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process:
            for line in self.process.stdout:
                name, status = line.decode().split()
                self._waiting.pop(name).set_result(int(status))
            self.process.wait()
            with self._lock:
                self.is_alive = False
        for status_of_job in self._waiting.values():
            status_of_job.set_result(self.process.returncode)


class Workers:
    """One host for each module of jobs, started when first needed."""

    def __init__(self, root: Path, jobs: int | None = None) -> None:
        self.root = root
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        self.jobs = jobs or cores + 1  # one more, so that no core waits for the last report
        self.environment = (
            _UNLESS_SET
            | os.environ
            | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "TZ": "UTC0", "MPLBACKEND": "agg"}
            | {"SOURCE_DATE_EPOCH": "315532800", JOBS_VARIABLE: str(min(self.jobs, cores))}
        )
        self._hosts: dict[str, Host] = {}
        self._lock = threading.Lock()
        self.accepts_jobs = True
        self.files_read: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def warm(self, kind: type[Job]) -> None:
        """Have a host import its libraries while other work goes on."""
        if FORKS:
            self._host(kind.host, kind)

    def submit(self, kind: type[Job], desk: Path) -> Future[int]:
        return self._host(kind.host if FORKS else desk.name, kind).submit(desk)

    def stop(self) -> None:
        with self._lock:
            self.accepts_jobs = False
            for host in self._hosts.values():
                host.stop()
            self._hosts.clear()

    def _host(self, key: str, kind: type[Job]) -> Host:
        with self._lock:
            if not self.accepts_jobs:
                raise BuildError("The build was stopped.")
            if key not in self._hosts or not self._hosts[key].is_alive:
                self._hosts[key] = Host(kind, self.root, self.environment)
            return self._hosts[key]
