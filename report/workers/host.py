"""A worker process that imports libraries once, and forks a fresh copy of itself for each job."""

import atexit
import gc
import os
import pickle
import pkgutil
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from report.tracking.ledger import ledger
from report.workers.job import Job, perform


def serve(kind: str, forks: bool) -> NoReturn:
    """Read a desk from each line of stdin, and answer with its name and the job's exit status."""
    requests, replies = open(os.dup(0), "rb"), os.dup(1)  # noqa: SIM115
    with open(os.devnull, "r+b") as nothing:
        for stream in (0, 1):
            os.dup2(nothing.fileno(), stream)
    gc.disable()  # nearly all that imports allocate is kept, so looking for garbage is wasted
    desks = (Path(os.fsdecode(line.rstrip(b"\n"))) for line in requests)
    if forks:
        _fork_for_each(desks, pkgutil.resolve_name(kind), replies)
    desk = next(desks)
    threading.Thread(target=lambda: (requests.read(), os._exit(1)), daemon=True).start()
    _work(_job_on(desk), desk)


def _fork_for_each(desks: Iterator[Path], kind: type[Job], replies: int) -> NoReturn:
    running: dict[int, str] = {}

    def reap(*_: object) -> None:
        for child in list(running):
            with suppress(ChildProcessError, BrokenPipeError):
                if (ended := os.waitpid(child, os.WNOHANG))[0]:
                    status = os.waitstatus_to_exitcode(ended[1])
                    os.write(replies, f"{running.pop(child)} {status}\n".encode())

    signal.signal(signal.SIGCHLD, reap)
    try:
        _prepare(kind.warm_up)
        for desk in desks:
            job = _job_on(desk)
            _prepare(job.prepare)
            if not (child := os.fork()):
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                os.close(replies)
                _work(job, desk)
            running[child] = desk.name
            reap()
    finally:
        os.killpg(0, signal.SIGKILL)  # the build has ended or died: leave nothing running
    os._exit(1)


def _job_on(desk: Path) -> Job:
    job: Job = pickle.loads((desk / "job").read_bytes())
    return job


def _prepare(load: Callable[[], None]) -> None:
    with suppress(Exception):  # the job will meet the same error, and report it
        load()
    ledger.note_modules()


def _work(job: Job, desk: Path) -> NoReturn:
    gc.freeze()
    gc.set_threshold(200_000, 10, 10)
    gc.enable()
    try:
        perform(job, desk)
        atexit._run_exitfuncs()  # a full shutdown would take longer than many jobs
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
