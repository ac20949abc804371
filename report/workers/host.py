"""A tree of processes, each with some libraries imported, from which workers are forked.

A job starts from the host that has imported what the job itself would have, and nothing else.
"""

import atexit
import gc
import os
import pickle
import select
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, NoReturn

from report.tracking import hooks
from report.tracking.recorder import recorder
from report.workers.job import Imports
from report.workers.request import Request
from report.workers.worker import read_order, skip_idle_teardown, work
from report.workers.workspace import Workspace

_LINGER_SECONDS = 300
_LOOK_AGAIN_SECONDS = 1
_BEHIND_EXPERIMENTS = 10


def main() -> NoReturn:
    """Requests come on stdin and replies go to stdout. What jobs have as input comes on stderr."""
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(2, 0)
    with open(os.devnull, "wb") as nothing:
        for stream in (1, 2):
            os.dup2(nothing.fileno(), stream)
    gc.disable()  # nearly all that imports allocate is kept, so looking for garbage is wasted
    atexit.register(skip_idle_teardown)  # first, so that it runs last
    hooks.install()
    if len(sys.argv) > 1:  # one job, where there is no fork
        threading.Thread(target=lambda: (os.read(requests, 1), os._exit(1)), daemon=True).start()
        work(Workspace(Path(sys.argv.pop())))
    work(_Host(open(requests, "rb"), replies).serve())  # noqa: SIM115


class _Host:
    def __init__(self, requests: BinaryIO, replies: int) -> None:
        self._requests, self._replies = requests, replies
        self._branches: dict[str | Imports, BinaryIO] = {}
        self._children: dict[int, Workspace | None] = {}

    def serve(self) -> Workspace:
        """Returns only in a worker, with the workspace of its job."""
        for cue in (signal.SIGCHLD, signal.SIGALRM):
            signal.signal(cue, self._reap)
        try:
            while not (workspace := self._answer(self._next_request())):
                pass
        except BaseException:
            _end_all()  # the build has ended or died
        for cue in (signal.SIGCHLD, signal.SIGALRM):
            signal.signal(cue, signal.SIG_DFL)
        os.close(self._replies)
        return workspace

    def _next_request(self) -> Request:
        """None in its place is the goodbye of a build that wants the hosts to stay for the next."""
        while (request := pickle.load(self._requests)) is None:
            self._requests.read()
            # A new reader of a named pipe waits until it has a writer again.
            again = os.open(f"/proc/self/fd/{self._requests.fileno()}", os.O_RDONLY | os.O_NONBLOCK)
            os.write(self._replies, b"\n")
            if not select.select([again], [], [], _LINGER_SECONDS)[0]:
                raise TimeoutError
            os.close(again)
        assert isinstance(request, Request)
        return request

    def _answer(self, request: Request) -> Workspace | None:
        if request.route:
            self._pass_down(request)
            return None
        _load(request.kind.warm_up)
        if workspace := request.workspace:
            _load(lambda: read_order(workspace).job.prepare())
            if self._fork(workspace):
                return workspace
        return None

    def _pass_down(self, request: Request) -> None:
        branch, *rest = request.route
        if branch not in self._branches:
            reading, writing = os.pipe()
            if self._fork(None):
                os.close(writing)
                self._requests = open(reading, "rb")  # noqa: SIM115
                if not request.kind.runs_users_code:  # experiments have most work waiting on them
                    os.nice(_BEHIND_EXPERIMENTS)
                _load(request.kind.warm_up)
                for wanted in () if isinstance(branch, str) else branch:
                    _load(partial(__import__, wanted.module, fromlist=wanted.names))
                return
            os.close(reading)
            self._branches[branch] = open(writing, "wb")  # noqa: SIM115
        pickle.dump(request._replace(route=tuple(rest)), self._branches[branch])
        self._branches[branch].flush()

    def _fork(self, workspace: Workspace | None) -> bool:
        """True in the new process, which holds none of this one's pipes."""
        if child := os.fork():
            self._children[child] = workspace
            # Python overlooks a SIGCHLD that comes just before it blocks in a read, until the
            # next signal. A forked process inherits no timer.
            signal.setitimer(signal.ITIMER_REAL, _LOOK_AGAIN_SECONDS, _LOOK_AGAIN_SECONDS)
            self._reap()
            return False
        self._children.clear()
        for pipe in (self._requests, *self._branches.values()):
            pipe.close()
        self._branches.clear()
        return True

    def _reap(self, *_: object) -> None:
        for child in list(self._children):
            with suppress(ChildProcessError, BrokenPipeError):
                ended, status = os.waitpid(child, os.WNOHANG)
                if ended:
                    workspace = self._children.pop(child) or _end_all()
                    reply = f"{workspace.folder.name} {os.waitstatus_to_exitcode(status)}\n"
                    os.write(self._replies, reply.encode())


def _load(load: Callable[[], object]) -> None:
    with suppress(Exception):  # the job will meet the same error, and report it
        load()
    recorder.keep_only_imports()


def _end_all() -> NoReturn:
    os.killpg(0, signal.SIGKILL)
    os._exit(1)
