"""The list of everything that this process has read, each thing as it was when first read."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from report.tracking.fingerprints import Read, fingerprint
from report.tracking.libraries import is_platform, record_of

_SYSTEM = ("/proc/", "/sys/", "/dev/null", "/dev/random", "/dev/urandom", "/dev/tty")


class Ledger:
    def __init__(self) -> None:
        self.reads: dict[Read, str] = {}
        self.inputs: set[str] = set()
        self.doubt: str | None = None
        self._environment = dict(os.environ)
        self._written: set[str] = set()
        self._modules: set[str] = set()
        self._thread = threading.local()

    @property
    def is_paused(self) -> bool:
        return getattr(self._thread, "is_paused", False)

    @contextmanager
    def paused(self) -> Iterator[None]:
        before, self._thread.is_paused = self.is_paused, True
        try:
            yield
        finally:
            self._thread.is_paused = before

    def note(self, kind: str, name: str = "") -> None:
        if (read := Read(kind, name)) not in self.reads:
            with self.paused():
                self.reads[read] = fingerprint(read, self._environment)

    def note_path(self, kind: str, path: str | os.PathLike[str], is_input: bool = False) -> None:
        with self.paused():
            # Not abspath, which would take the wrong way out of a linked folder at "..".
            name = str(Path(path).absolute())
            if is_platform(name) or name.startswith(_SYSTEM) or self._wrote(name):
                return
            if record := record_of(name):
                self.note("library", record)
                return
            self.note(kind, name)
            if is_input and os.path.isfile(name):
                self.inputs.add(name)
            elif is_input and os.path.exists(name) and not os.path.isdir(name):
                self.give_up("reads a pipe or a device")

    def note_tree(self, path: str | os.PathLike[str]) -> None:
        """A file, or a folder with all that is in it."""
        with self.paused():
            self.note_path("file", path, is_input=True)
            for folder, folders, files in os.walk(path):
                folders[:] = set(folders) - {".git", ".labpress", ".venv", "__pycache__"}
                self.note_path("folder", folder)
                for file in files:
                    self.note_path("file", os.path.join(folder, file), is_input=True)

    def note_modules(self) -> None:
        for file in set(module_files()) - self._modules:
            if record := record_of(file):  # there are thousands, so take the short way
                self.note("library", record)
            elif not is_platform(file):
                self.note_path("file", file)
            self._modules.add(file)

    def note_written(self, path: str | os.PathLike[str]) -> None:
        """What the step itself has made is no input."""
        self._written.add(str(Path(path).absolute()))

    def give_up(self, because: str) -> None:
        """The step has inputs that cannot be known, so its result must not be reused."""
        self.doubt = self.doubt or because

    def _wrote(self, name: str) -> bool:
        return not self._written.isdisjoint([name, *map(str, Path(name).parents)])


def module_files() -> Iterator[str]:
    for module in list(sys.modules.values()):
        # Not getattr, which sets off lazy modules.
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str):
            yield file


ledger = Ledger()
