"""Stopping a run that a save has made obsolete, which might otherwise never end."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from report.errors import LabpressError
from report.project.config import load_project
from report.project.model import Project
from report.project.notebook import read_notebook
from report.workers.pool import Workers

# A stop costs the workers their imports, so a run that is about to end is left to do so.
_GRACE_SECONDS = 1


class Cancelled(Exception):
    """The work should begin again."""


class Canceller:
    """Looks at the work in hand from a thread of its own, after each change to a file."""

    def __init__(self, root: Path, workers: Workers) -> None:
        self._root, self._workers = root, workers
        self._has_changes = threading.Event()
        self._excused: set[str] = set()

    def notice_change(self) -> None:
        self._has_changes.set()

    @contextmanager
    def overseeing(self, project: Project) -> Iterator[None]:
        """Raises Cancelled in place of the failure of work that it has stopped."""
        ended, cancelled = threading.Event(), threading.Event()
        arguments = (_orders(project), ended, cancelled)
        overseer = threading.Thread(target=self._oversee, args=arguments, daemon=True)
        overseer.start()
        try:
            yield
        except LabpressError:
            if cancelled.is_set():
                raise Cancelled from None
            raise
        finally:
            ended.set()
            overseer.join()
            if not cancelled.is_set():
                self._excused.clear()

    def _oversee(
        self, orders: dict[str, object], ended: threading.Event, cancelled: threading.Event
    ) -> None:
        while not ended.wait(_GRACE_SECONDS):
            if self._has_changes.is_set():
                self._has_changes.clear()
                if self._has_new_orders(orders) or self._has_outdated_reads():
                    cancelled.set()
                    self._workers.stop()
                    return

    def _has_new_orders(self, orders: dict[str, object]) -> bool:
        try:
            now = _orders(load_project(self._root))
        except (LabpressError, OSError):
            return True  # the next build will say what is wrong
        return any(now.get(name) != order for name, order in orders.items())

    def _has_outdated_reads(self) -> bool:
        """Data cancels only once in a row, as a program that the run starts may be writing it."""
        outdated = self._workers.outdated_reads() - self._excused
        self._excused |= {file for file in outdated if not file.endswith(".py")}
        return bool(outdated)


def _orders(project: Project) -> dict[str, object]:
    """What each report's run is given, as opposed to what it reads."""
    notebooks = {report.notebook for report in project.reports if report.notebook}
    code: dict[Path | None, object] = {file: read_notebook(file).code for file in notebooks}
    return {
        r.name: (r.experiment, code.get(r.notebook), repr(r.params), r.row and r.row.offers, r.uses)
        for r in project.reports
    }
