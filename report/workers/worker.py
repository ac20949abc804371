"""One job in a process of its own: watched, logged, and ended as Python ends a script."""

import gc
import os
import pickle
import sys
import traceback
from typing import NoReturn

from report.errors import BuildError, LabpressError
from report.tracking import environment, hooks
from report.tracking.callers import is_users_code
from report.tracking.readers import note_source
from report.tracking.recorder import Journal, recorder
from report.workers import context
from report.workers.job import Order
from report.workers.workspace import Workspace

RARE_COLLECTIONS = 200_000  # our own work is short, and makes little garbage


def read_order(workspace: Workspace) -> Order:
    with recorder.paused():
        order: Order = pickle.loads(workspace.order.read_bytes())
    return order


def work(workspace: Workspace) -> NoReturn:
    with recorder.paused(), open(workspace.log, "ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    gc.freeze()
    gc.enable()
    try:
        order = read_order(workspace)
        error = _perform(order, workspace)
        with recorder.paused():
            workspace.finish(error)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        os._exit(1)
    if order.job.runs_users_code and not error:
        sys.exit()  # waits for threads, ends pools, runs atexit and flushes open files
    os._exit(0)


def skip_idle_teardown() -> None:
    """Taking the libraries apart is slow, and matters only where something is left to finish."""
    with recorder.paused():
        trace = recorder.trace
        may_hold_a_file = trace.written() or trace.names("log", "unseen", "unseen library")
        is_redirected = sys.stdout is not sys.__stdout__ or sys.stderr is not sys.__stderr__
        if not (may_hold_a_file or is_redirected or _has_finalisers()):
            os._exit(0)


def _has_finalisers() -> bool:
    """Whether one of the user's objects, or a temporary file, is waiting for its __del__."""
    kinds = (kind for kind in set(map(type, gc.get_objects())) if hasattr(kind, "__del__"))
    return any(is_users_code(kind) or kind.__module__ == "tempfile" for kind in kinds)


def _perform(order: Order, workspace: Workspace) -> LabpressError | None:
    hooks.collect_warnings()
    recorder.start(Journal(workspace.journals, order.originals))
    recorder.write("scratch", workspace.folder)
    if order.job.runs_users_code:
        context.enter(order.context)
        if order.terminal:
            with (
                recorder.paused(),
                open(os.open(order.terminal, os.O_RDONLY | os.O_NOCTTY)) as terminal,
            ):
                os.dup2(terminal.fileno(), 0)
        environment.watch_standard_input()
        for name in order.context.inputs or ():
            note_source(name)
    else:
        gc.set_threshold(RARE_COLLECTIONS)
    try:
        order.job.perform(workspace.files)
    except LabpressError as failure:
        # As one of our own classes: the build cannot import an experiment's.
        kind = next(base for base in type(failure).__mro__ if base.__module__ == "report.errors")
        return kind(str(failure))  # type: ignore[no-any-return]
    except OSError as failure:
        return BuildError(f"{failure.strerror or failure}.")
    return None
