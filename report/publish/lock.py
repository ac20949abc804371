"""One build at a time, for each cache and each output folder."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from report.tracking.fingerprints import digest


@contextmanager
def exclusive(cache: Path, out: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    # Two projects may share an output folder, in which a lock would be published.
    for_out = Path(tempfile.gettempdir(), f"labpress-{digest(str(out))[:24]}.lock")
    with ExitStack() as held:
        for file in (cache / "lock", for_out):
            lock = FileLock(file)
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                on_wait()
                held.enter_context(lock.acquire())
        yield
