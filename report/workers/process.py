"""The build's handle on a process that it has started: the first host, or a single worker."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from report.project.files import ENGINE
from report.workers.request import Request

_START = (
    "import sys; engine = sys.argv.pop(1); sys.path += [engine] * (engine not in sys.path);"
    "from report.workers.host import main; main()"
)


class Process:
    def __init__(
        self, root: Path, environment: dict[str, str], stdin: int, single_job: Path | None = None
    ) -> None:
        arguments = [str(ENGINE.parent), *([str(single_job)] if single_job else [])]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-c", _START, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stdin,  # the one further handle that every system can pass
            bufsize=0,
            cwd=root,
            env=environment,
            start_new_session=True,
        )
        self.status: Future[int] = Future()
        self._waiting: dict[str, Future[int]] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, request: Request) -> Future[int]:
        """The exit status of the request's job."""
        assert self._process.stdin
        status: Future[int] = Future()
        with self._lock, suppress(OSError, ValueError):  # _listen answers for a dead host
            if self.status.done():
                return self.status
            if request.workspace:
                self._waiting[request.workspace.folder.name] = status
            self._process.stdin.write(pickle.dumps(request))
        return status

    def stop(self) -> None:
        """With all that it has started."""
        with suppress(OSError):
            if sys.platform != "win32" and not self.status.done():
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process:
            for line in self._process.stdout:
                name, status = line.decode().split()
                self._waiting.pop(name).set_result(int(status))
            self._process.wait()
            with self._lock:
                self.status.set_result(self._process.returncode)
        for waiting in self._waiting.values():
            waiting.set_result(self._process.returncode)
