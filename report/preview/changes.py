"""Noticing the changes that call for a build, and overlooking those that a build made itself."""

import os
import queue
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

import watchfiles

from report.project.files import ENGINE

_IGNORED = {*watchfiles.DefaultFilter.ignore_dirs, ".ipynb_checkpoints", ".labpress"}
_GATHER_MILLISECONDS, _IDLE_MILLISECONDS = 5, 20
_SETTLE_SECONDS = 0.5
_SLACK_SECONDS = 0.1  # the clock of files is coarse, and a log of the build is written late


class Changes:
    """Watches a project's folder, and its inputs wherever they are."""

    def __init__(self, root: Path, notify: Callable[[], None]) -> None:
        """`notify` is called at each change, from another thread."""
        self._root, self._notify = root, notify
        self._inputs = {root / "templates", root / "data"}
        self._echoes: set[Path] = set()
        self._watched: set[tuple[Path, bool]] = set()
        self._paths = queue.SimpleQueue[Path]()
        self._ending = threading.Event()

    def __enter__(self) -> Self:
        self._watch({self._root}, recursive=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._ending.set()

    def follow(self, inputs: Iterable[Path]) -> None:
        """Count these files and folders as inputs, whether or not they exist yet."""
        for path in set(inputs) - self._inputs:
            with suppress(OSError, ValueError, RuntimeError):
                self._inputs |= {path, path.resolve()}
        home = (f"{self._root}/", f"{ENGINE}/")
        outside = [path for path in self._inputs if not f"{path.as_posix()}/".startswith(home)]
        self._watch({path.parent for path in outside}, recursive=False)
        self._watch(set(outside), recursive=True)

    def wait(self, started: float, ended: float) -> None:
        """Return when another build is due after the one that ran between these times.

        An input that changed during a build earns one more. If it changes during that one too,
        and never in between, it is an echo: the experiment writes it.
        """
        suspects: set[Path] = set()
        try:
            while True:
                path = self._paths.get(timeout=_SETTLE_SECONDS if suspects else None)
                during = started - _SLACK_SECONDS <= _changed_at(path) <= ended + _SLACK_SECONDS
                if self._is_source(path) or not during:
                    break
                if self._is_input(path) and path not in self._echoes:
                    suspects.add(path)
            self._echoes.clear()
        except queue.Empty:
            self._echoes |= suspects
        while not self._paths.empty():
            self._paths.get()

    def _is_input(self, path: Path) -> bool:
        return not self._inputs.isdisjoint([path, *path.parents])

    def _is_source(self, path: Path) -> bool:
        patterns = {"report.toml": ".toml", "templates": ".md", "experiments": ".py"}
        return path.suffix == ".ipynb" or any(
            path.is_relative_to(self._root / place) and path.suffix == suffix
            for place, suffix in patterns.items()
        )

    def _concerns_us(self, _: watchfiles.Change, name: str) -> bool:
        if (path := Path(name)).is_relative_to(self._root):
            return _IGNORED.isdisjoint(path.relative_to(self._root).parts)
        return self._is_input(path)

    def _watch(self, folders: set[Path], recursive: bool) -> None:
        new = [f for f in folders if (f, recursive) not in self._watched and os.path.isdir(f)]
        if not new:
            return
        self._watched |= {(folder, recursive) for folder in new}
        batches = watchfiles.watch(
            *new,
            watch_filter=self._concerns_us,
            step=_GATHER_MILLISECONDS,
            stop_event=self._ending,
            rust_timeout=_IDLE_MILLISECONDS,
            yield_on_timeout=True,
            recursive=recursive,
            ignore_permission_denied=True,
        )

        def forward(batch: set[tuple[watchfiles.Change, str]]) -> None:
            for _, name in batch:
                self._paths.put(Path(name))
                self._notify()

        def forward_the_rest() -> None:
            for batch in batches:
                forward(batch)

        forward(next(batches))  # nothing is watched until the first batch is asked for
        threading.Thread(target=forward_the_rest).start()


def _changed_at(path: Path) -> float:
    """For a file that is gone, when its folder last changed."""
    try:
        status = path.stat()
    except OSError:
        return _changed_at(path.parent)
    return max(status.st_mtime, status.st_ctime)
