"""The history file: one line of JSON for each published build whose results changed."""

import datetime
import json
import os
from codecs import BOM_UTF8
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from report.errors import InputError
from report.publish.outlines import is_outline, is_same, kept, snapshot
from report.results import Json, Results, flatten

FORMAT = 2
_START_OF_AN_ENTRY = b'{"format"'
_MOST_LINES_NAMED = 10


@dataclass(frozen=True)
class History:
    """The stored entries, and the one that this build adds, if it adds one."""

    file: Path | None
    stored: list[Json]
    new: Json | None = None

    def previous(self, report: str, results: Path) -> Json | None:
        """The report's last edition that differs from these results: its `date` and `results`.

        Only names that both have are compared, so that adding a result makes no new edition.
        """
        editions = [entry for entry in self.stored if report in entry["reports"]]
        if not editions:
            return None
        now, found = snapshot(results, self._latest(report)), None
        for entry in reversed(editions):
            values = entry["reports"][report]
            if found and _agree(values, found["values"]):
                found["time"] = entry["time"]  # that edition was first published still earlier
            elif found:
                break
            elif not _agree(values, now):
                found = {"time": entry["time"], "values": values}
        if not found:
            return None
        nested = _nested_like(Results.load(results).values, found["values"])
        return {"date": found["time"].partition("T")[0], "results": nested}

    def updated(self, results: dict[str, Path]) -> Self:
        """With an entry for these reports, unless the last one says the same."""
        if not self.file:
            return self
        reports = {name: snapshot(folder, self._latest(name)) for name, folder in results.items()}
        if self.stored and _are_same(self.stored[-1]["reports"], reports):
            return self
        now = datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return replace(self, new={"format": FORMAT, "time": now, "reports": reports})

    def timeline(self, only: Collection[str] | None = None) -> list[Json]:
        """The entries for the site's page, in which whatever differs has really changed."""
        entries: list[Json] = []
        before: Json = {}
        for entry in _with_first_tables([*self.stored, *filter(None, [self.new])]):
            reports = {
                name: _without_noise(values, before.get(name, {}))
                for name, values in entry["reports"].items()
                if only is None or name in only
            }
            if reports and reports != before:
                entries.append({"time": entry["time"], "reports": reports})
                before = reports
        return entries

    def save(self) -> None:
        """Only ever appends, so that no failure can harm an earlier line."""
        if not self.file or not self.new:
            return
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self.file.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            start = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(start + json.dumps(self.new, ensure_ascii=False).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def _latest(self, report: str) -> Json:
        return self.stored[-1]["reports"].get(report, {}) if self.stored else {}


def read_history(file: Path | None, warn: Callable[[str], None]) -> History:
    entries = read_entries(file, warn) if file and file.exists() else []
    return History(file, [*map(_migrated, entries)])


def read_entries(file: Path, warn: Callable[[str], None]) -> list[Json]:
    lines = file.read_bytes().removeprefix(BOM_UTF8).splitlines()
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
    if damaged and not entries and not _starts_like_an_entry(lines[damaged[0] - 1]):
        raise InputError(f"{file.name} is not a history file. Give history another file name.")
    if damaged:
        numbers = ", ".join(map(str, damaged[:_MOST_LINES_NAMED]))
        warn(f"{file.name}: skipped damaged lines ({numbers}).")
    return entries


def _starts_like_an_entry(line: bytes) -> bool:
    """However early it was cut off."""
    return _START_OF_AN_ENTRY.startswith(line[: len(_START_OF_AN_ENTRY)])


def _migrated(entry: Json) -> Json:
    """Format 1 holds long values whole. They stay so in the file."""
    if entry["format"] > 1:
        return entry
    reports = {
        report: {name: kept(value) for name, value in flatten(values).items()}
        for report, values in entry["reports"].items()
    }
    return entry | {"reports": reports}


def _with_first_tables(entries: list[Json]) -> list[Json]:
    """Format 1 knows nothing of tables, so their first mention is no news."""
    first: Json = next((entry["reports"] for entry in entries if entry["format"] > 1), {})

    def completed(report: str, values: Json) -> Json:
        outlines = {name: v for name, v in first.get(report, {}).items() if is_outline(v)}
        return values | {n: v for n, v in outlines.items() if v["kind"] == "table"}

    return [
        entry | {"reports": {name: completed(name, v) for name, v in entry["reports"].items()}}
        if entry["format"] == 1
        else entry
        for entry in entries
    ]


def _without_noise(values: Json, before: Json) -> Json:
    return {
        name: before[name] if name in before and is_same(before[name], value) else value
        for name, value in values.items()
    }


def _agree(old: Json, new: Json) -> bool:
    return all(is_same(old[name], new[name]) for name in old.keys() & new.keys())


def _are_same(old: Json, new: Json) -> bool:
    has_same_names = old.keys() == new.keys() and all(old[r].keys() == new[r].keys() for r in old)
    return has_same_names and all(_agree(old[report], new[report]) for report in old)


def _nested_like(values: Json, flat: Json, prefix: str = "") -> Json:
    """Earlier values in the shape of today's. One that was not kept is None."""

    def earlier(name: str, today: Any) -> Any:
        if isinstance(today, dict) and today:
            return _nested_like(today, flat, f"{name}.")
        return None if is_outline(flat.get(name)) else flat.get(name)

    return {key: earlier(prefix + key, value) for key, value in values.items()}


def _parsed(line: bytes) -> Json | None:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) and isinstance(entry.get("format"), int) else None


def _is_whole(entry: Json) -> bool:
    reports = entry.get("reports")
    if not isinstance(reports, dict) or not all(isinstance(r, dict) for r in reports.values()):
        return False
    values = (value for found in reports.values() for value in found.values())
    outlines = [value for value in values if isinstance(value, dict) and value]
    has_whole_outlines = entry["format"] < 2 or all(map(is_outline, outlines))
    return has_whole_outlines and isinstance(entry.get("time"), str)
