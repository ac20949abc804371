"""The build's line to the first host, or to a single worker where there is no fork."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from report.project.files import ENGINE
from report.workers.request import Request

KILLED = -9
"""The exit status after SIGKILL, for which Windows has no name."""
_START = (
    "import sys; engine = sys.argv.pop(1); sys.path += [engine] * (engine not in sys.path);"
    "from report.workers.host import main; main()"
)


def start_host(
    root: Path, environment: dict[str, str], *arguments: str, **streams: Any
) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-u", "-c", _START, str(ENGINE.parent), *arguments]
    return subprocess.Popen(
        command, bufsize=0, cwd=root, env=environment, start_new_session=True, **streams
    )


class Line:
    """Sends requests, and hears each job's exit status. `status` is set when the line is dead."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.status: Future[int] = Future()
        self._requests, self._replies = requests, replies
        self._waiting: dict[str, Future[int]] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, request: Request) -> Future[int]:
        """The exit status of the request's job."""
        status: Future[int] = Future()
        with self._lock, suppress(OSError, ValueError):  # _listen answers for a dead host
            if self.status.done():
                return self.status
            if request.workspace:
                self._waiting[request.workspace.folder.name] = status
            self._requests.write(pickle.dumps(request))
        return status

    def stop(self) -> None:
        """A host whose requests end kills itself, with all that it has started."""
        with suppress(OSError):
            self._requests.close()

    def leave(self) -> None:
        """The build has no more work. No job outlives this."""
        self.stop()

    def _exit_status(self) -> int:
        return KILLED

    def _listen(self) -> None:
        with self._replies:
            for line in self._replies:
                if not line.strip():  # a host that stays behind has nothing more for this build
                    break
                name, status = line.decode().split()
                self._waiting.pop(name).set_result(int(status))
        code = self._exit_status()
        with self._lock:
            self.status.set_result(code)
        self.stop()
        for waiting in self._waiting.values():
            waiting.set_result(code)


class Child(Line):
    """A process that ends with the build."""

    def __init__(
        self, root: Path, environment: dict[str, str], stdin: int, single_job: Path | None = None
    ) -> None:
        arguments = [str(single_job)] if single_job else []
        # What jobs have as input goes as stderr, the one further handle that every system can pass.
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stdin}
        self._process = start_host(root, environment, *arguments, **streams)
        assert self._process.stdin and self._process.stdout
        super().__init__(self._process.stdin, self._process.stdout)

    def stop(self) -> None:
        with suppress(OSError):
            if sys.platform != "win32" and not self.status.done():
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
        super().stop()

    def _exit_status(self) -> int:
        return self._process.wait()
