"""A site's history, arranged for its page: what changed, and each value's trend."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from report.render.language.numbers import is_number, number, show
from report.results import Json, flatten

BUILDS_LISTED, BUILDS_DRAWN = 30, 200


@dataclass(frozen=True)
class Trend:
    report: str
    name: str
    series: list[float]

    @property
    def points(self) -> list[tuple[float, float]]:
        """The series, traced in a box of 100 by 20."""
        low, high = min(self.series), max(self.series)
        values = self.series * 2 if len(self.series) == 1 else self.series
        heights = [(value - low) / (high - low) if high > low else 0.5 for value in values]
        step = 100 / (len(heights) - 1)
        return [(round(at * step, 1), round(20 * (1 - up), 1)) for at, up in enumerate(heights)]


def trends(entries: Sequence[Json]) -> list[Trend]:
    """One for each number of the latest build. Those that have moved come first."""
    builds = [_values(entry) for entry in entries[-BUILDS_DRAWN:]]
    found = [
        Trend(*key, [build[key] for build in builds if is_number(build.get(key))])
        for key, latest in builds[-1].items()
        if is_number(latest)
    ]
    return sorted(found, key=lambda trend: len(set(trend.series)) == 1)


def changes(entries: Sequence[Json]) -> Iterator[tuple[str, list[tuple[str, ...]]]]:
    """The latest builds, newest first, each with its time and the values that differ."""
    for earlier, later in reversed(list(pairwise(entries[-BUILDS_LISTED - 1 :]))):
        before, after = _values(earlier), _values(later)
        if keys := [key for key in before | after if before.get(key) != after.get(key)]:
            yield later["time"], [(*key, *_apart(before.get(key), after.get(key))) for key in keys]


def _values(entry: Json) -> dict[tuple[str, str], Any]:
    reports = entry["reports"].items()
    return {(name, key): value for name, found in reports for key, value in flatten(found).items()}


def _apart(before: Any, after: Any) -> tuple[str, str]:
    """Both values, with enough digits to tell them apart."""
    if is_number(before) and is_number(after):
        digits = next((d for d in range(4, 17) if f"{before:.{d}g}" != f"{after:.{d}g}"), 17)
        if digits > 4 and (abs(after - before) < 1 or show(before) == show(after)):
            return number(before, digits), number(after, digits)
    return show(before), show(after)
