"""One build at a time, for each cache and each output folder."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from report.steps.fingerprints import digest


@contextmanager
def exclusive(*folders: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    # The locks are kept elsewhere, so that deleting a folder cannot release them.
    with ExitStack() as held:
        for folder in folders:
            name = f"labpress-{digest(str(folder))[:24]}.lock"
            lock = FileLock(Path(tempfile.gettempdir(), name), mode=0o666)
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                on_wait()
                held.enter_context(lock.acquire())
        yield
