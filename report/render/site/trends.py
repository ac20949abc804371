"""A site's history, arranged for its page: what changed, and each value's trend."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from report.render.language.language import Language
from report.render.language.values import is_number, with_identifiers
from report.results import Json

BUILDS_LISTED, BUILDS_DRAWN = 30, 200

Key = tuple[str, str]
"""A report, and the name of one of its results."""


@dataclass(frozen=True)
class Trend:
    report: str
    name: str
    series: list[float]
    show: Callable[[Any], str]

    @property
    def points(self) -> list[tuple[float, float]]:
        """The series, traced in a box of 100 by 20."""
        low, high = min(self.series), max(self.series)
        values = self.series * 2 if len(self.series) == 1 else self.series
        heights = [(value - low) / (high - low) if high > low else 0.5 for value in values]
        step = 100 / (len(heights) - 1)
        return [(round(at * step, 1), round(20 * (1 - up), 1)) for at, up in enumerate(heights)]


@dataclass(frozen=True)
class Change:
    report: str
    name: str
    before: str
    after: str


class Timeline:
    """`entries` come without rounding noise, so values that differ at all have changed."""

    def __init__(self, entries: Sequence[Json], language: Language) -> None:
        self._language = language
        self._times = [entry["time"] for entry in entries[-BUILDS_DRAWN:]]
        self._builds = [_values(entry) for entry in entries[-BUILDS_DRAWN:]]
        keys = {key for build in self._builds for key in build}
        self._styles = {key: self._style(key) for key in keys}

    def trends(self) -> list[Trend]:
        """One for each number of the latest build. Those that have moved come first."""
        latest = [key for key, value in self._builds[-1].items() if is_number(value)]
        found = [Trend(*key, self._series(key), self._styles[key]) for key in latest]
        return sorted(found, key=lambda trend: len(set(trend.series)) == 1)

    def changes(self) -> list[tuple[str, list[Change]]]:
        """The latest builds, newest first, each with its time and the results that differ."""
        steps = list(zip(self._times[1:], pairwise(self._builds), strict=True))[-BUILDS_LISTED:]
        found = []
        for time, (before, after) in reversed(steps):
            if keys := [key for key in before | after if before.get(key) != after.get(key)]:
                found.append((time, [self._change(k, before.get(k), after.get(k)) for k in keys]))
        return found

    def _series(self, key: Key) -> list[float]:
        return [build[key] for build in self._builds if is_number(build.get(key))]

    def _style(self, key: Key) -> Callable[[Any], str]:
        series = self._series(key)
        printed = [*series[-BUILDS_LISTED - 1 :], min(series), max(series)] if series else []
        return self._language.series_style(printed)

    def _change(self, key: Key, before: Any, after: Any) -> Change:
        old, new = self._text(key, before), self._text(key, after)
        if old == new and _is_outline(after):
            new = self._language.label("{size}, changed", size=new)
        elif old == new:  # lists that differ in late digits, or 5 and "5"
            old, new = (json.dumps(value, ensure_ascii=False) for value in (before, after))
        return Change(*key, old, new)

    def _text(self, key: Key, value: Any) -> str:
        if not _is_outline(value):
            return self._styles[key](value)
        if value["kind"] == "table":
            return self._language.label("{count} rows", count=value["size"])
        if value["kind"] == "text":
            return self._language.label("{count} characters", count=value["size"])
        return self._language.label("{count} items", count=value["size"])


def _values(entry: Json) -> dict[Key, Any]:
    return {
        (report, name): value if _is_outline(value) else with_identifiers(value, name)
        for report, values in entry["reports"].items()
        for name, value in values.items()
    }


def _is_outline(value: object) -> bool:
    """A table or a long value, of which the history knows only the kind and the size."""
    return isinstance(value, dict) and bool(value)
