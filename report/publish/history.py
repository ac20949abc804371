"""The history file: one line of JSON for each published build whose values changed."""

import datetime
import json
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from report.errors import InputError
from report.results import Json, Results

FORMAT = 1


@dataclass(frozen=True)
class History:
    """The stored entries, and the one that this build adds, if it adds one."""

    file: Path | None
    stored: list[Json]
    new: list[Json]

    @property
    def entries(self) -> list[Json]:
        return self.stored + self.new

    def save(self) -> None:
        """Only ever appends, so that no failure can harm an earlier line."""
        if not self.file or not self.new:
            return
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self.file.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            start = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(start + json.dumps(self.new[0], ensure_ascii=False).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())


def open_history(
    file: Path | None, results: dict[str, Path], warn: Callable[[str], None]
) -> History:
    if not file:
        return History(None, [], [])
    stored = read_entries(file, warn) if file.exists() else []
    reports = {name: Results.load(folder).findings for name, folder in results.items()}
    if stored and _is_same(stored[-1]["reports"], reports):
        return History(file, stored, [])
    now = datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return History(file, stored, [{"format": FORMAT, "time": now, "reports": reports}])


def read_entries(file: Path, warn: Callable[[str], None]) -> list[Json]:
    lines = file.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    entries, damaged = [], []
    for number, line in enumerate(lines, 1):
        if (entry := _parsed(line)) and entry["format"] > FORMAT:
            raise InputError(
                f"{file.name}, line {number}, has format {entry['format']}, from a newer labpress. "
                "Upgrade labpress."
            )
        if entry and _is_whole(entry):
            entries.append(entry)
        elif line.strip():
            damaged.append(number)
    if damaged and not entries and not b'{"format"'.startswith(lines[damaged[0] - 1][:9]):
        raise InputError(f"{file.name} is not a history file. Give history another file name.")
    if damaged:
        warn(f"{file.name}: skipped damaged lines ({', '.join(map(str, damaged[:10]))}).")
    return entries


def _is_same(old: object, new: object) -> bool:
    """Machines differ in the last digits of a result, and that is no change."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_is_same(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_is_same, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=1e-12)
    return old == new


def _parsed(line: bytes) -> Json | None:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) and isinstance(entry.get("format"), int) else None


def _is_whole(entry: Json) -> bool:
    reports = entry.get("reports")
    has_reports = isinstance(reports, dict) and all(isinstance(r, dict) for r in reports.values())
    return has_reports and isinstance(entry.get("time"), str)
