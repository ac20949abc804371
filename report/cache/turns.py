"""Experiments run side by side, unless they turn out to write the same files."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from report.tracking.trace import Trace
from report.workers.workspace import Workspace


@dataclass(eq=False)
class Turn:
    workspace: Workspace
    beside: list["Turn"] = field(default_factory=list)
    final_trace: Trace | None = None

    def was_disturbed(self, has_failed: bool) -> bool:
        """Whether a run beside it wrote one of its outputs, or a file that it failed on."""
        assert self.final_trace
        own = _made(self.final_trace)
        if has_failed:
            looked_at = self.final_trace.names("file", "presence", "is folder", "size", "status")
            own |= set(map(os.path.realpath, looked_at))
        return bool(own) and any(own & _made(other.trace()) for other in self.beside)

    def trace(self) -> Trace:
        so_far = self.final_trace or self.workspace.trace()
        return self.final_trace or so_far  # it may have ended, and been moved, meanwhile


class Turns:
    def __init__(self) -> None:
        self._is_one_at_a_time = False
        self._writers: dict[str, str] = {}
        self._running: list[Turn] = []
        self._changed = threading.Condition()

    def expect(self, key: str, outputs: Iterable[str]) -> None:
        """This step wrote these files when it last ran."""
        first_writers = {self._writers.setdefault(path, key) for path in outputs}
        if first_writers - {key}:
            self.go_one_at_a_time()

    def go_one_at_a_time(self) -> None:
        self._is_one_at_a_time = True

    @contextmanager
    def take(self, workspace: Workspace) -> Iterator[Turn]:
        with self._changed:
            self._changed.wait_for(lambda: not (self._is_one_at_a_time and self._running))
            turn = Turn(workspace, list(self._running))
            for other in self._running:
                other.beside.append(turn)
            self._running.append(turn)
        try:
            yield turn
        finally:
            with self._changed:
                self._running.remove(turn)
                self._changed.notify_all()


def _made(trace: Trace) -> set[str]:
    return set(map(os.path.realpath, set(trace.names("made")).intersection(trace.written())))
