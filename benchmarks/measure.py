"""Running a command for its time, or for its peak memory."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LABPRESS = [sys.executable, "-m", "report"]
Command = Sequence[str | Path]


def run(command: Command, folder: Path, stdin: int = subprocess.DEVNULL) -> str:
    """What the command printed. Its failure ends the benchmark."""
    done = subprocess.run(command, cwd=folder, stdin=stdin, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def timed(command: Command, folder: Path) -> tuple[float, str]:
    start = time.perf_counter()
    printed = run(command, folder)
    return time.perf_counter() - start, printed


def peak_memory(command: Command, folder: Path) -> float:
    """MiB resident in the largest process. Polling costs time, so this run is never timed."""
    # Workers are killed rather than waited for, so getrusage would miss them.
    peak = 0
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, command, folder)
        while wait([running], timeout=0.01).not_done:
            peak = max([peak, *map(_high_water_mark, processes_in(folder))])
        running.result()
    return peak / 1024 if peak else float("nan")


def processes_in(folder: Path) -> Iterator[int]:
    """The processes that work in one of our temporary folders. Without /proc, none is found."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if Path(os.readlink(process / "cwd")).is_relative_to(folder.resolve()):
                yield int(process.name)


def _high_water_mark(process: int) -> int:
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text()):
            return int(found[1])
    return 0


def replace_text(file: Path, old: str, new: str) -> None:
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
