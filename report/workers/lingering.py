"""Hosts that stay for a few minutes after a build at a terminal, with their libraries imported."""

import fcntl
import os
import pickle
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from report.tracking.fingerprints import digest
from report.workers.process import Line, start_host

_PRIVATE = 0o700


class Lingering(Line):
    """It talks through two named pipes, in a folder that only this user can enter."""

    def __init__(self, folder: Path, root: Path, environment: dict[str, str], state: str) -> None:
        """Raises OSError if another command is using the hosts, or the folder cannot be had."""
        self._claim = (folder / "claim").open("a+")
        try:
            fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._claim.seek(0)
            ends = _connect(folder)
            if ends and self._claim.read() != state:
                _hang_up(ends)
                ends = None
            if not ends:
                ends = _start(folder, root, environment)
                self._claim.truncate(0)
                print(state, end="", file=self._claim, flush=True)
        except OSError:
            self._claim.close()
            raise
        super().__init__(open(ends[0], "wb", 0), open(ends[1], "rb", 0))  # noqa: SIM115

    def stop(self) -> None:
        super().stop()
        if self.status.done():
            self._claim.close()

    def leave(self) -> None:
        with self._lock, suppress(OSError, ValueError):
            if not self._waiting:
                self._requests.write(pickle.dumps(None))
            self._requests.close()
        self.status.result()


def lingering_hosts(root: Path, environment: dict[str, str], engine: str) -> Line | None:
    """Those of the last build, if they started from all that new ones would."""
    os.umask(mask := os.umask(0))
    state = [engine, sorted(environment.items()), root.stat().st_ino, mask, os.sched_getaffinity(0)]
    with suppress(OSError):
        top = Path(tempfile.gettempdir(), f"labpress-{os.getuid()}")
        top.mkdir(_PRIVATE, exist_ok=True)
        if (status := top.lstat()).st_uid == os.getuid() and not status.st_mode & 0o077:
            (folder := top / digest(str(root))[:24]).mkdir(exist_ok=True)
            return Lingering(folder, root, environment, digest(repr(state)))
    return None


def _connect(folder: Path) -> tuple[int, int] | None:
    """None where no host is reading."""
    try:
        requests = os.open(folder / "requests", os.O_WRONLY | os.O_NONBLOCK)
    except OSError:
        return None
    replies = os.open(folder / "replies", os.O_RDONLY | os.O_NONBLOCK)
    for end in (requests, replies):
        os.set_blocking(end, True)
    return requests, replies


def _hang_up(ends: tuple[int, int]) -> None:
    for end in ends:
        os.close(end)


def _start(folder: Path, root: Path, environment: dict[str, str]) -> tuple[int, int]:
    """New pipes, so that no earlier host can hear or answer."""
    for name in ("requests", "replies"):
        (folder / name).unlink(missing_ok=True)
        os.mkfifo(folder / name)
    stdin = os.open(folder / "requests", os.O_RDONLY | os.O_NONBLOCK)
    ends = _connect(folder)
    assert ends
    stdout = os.open(folder / "replies", os.O_WRONLY)
    os.set_blocking(stdin, True)
    start_host(root, environment, stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL)
    _hang_up((stdin, stdout))
    return ends
