"""How a published site differs from results that have just been computed."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeGuard

from report.results import Json, Results, flatten, table_rows
from report.tracking.fingerprints import file_digest

# Threads and machines add in different orders, and a solver magnifies the last digits.
_RELATIVE_TOLERANCE = 1e-9
# What should cancel to nothing is left as noise, which is judged beside the largest of its kind.
_NOISE = 1e-12
_LONGEST_SHOWN, _MOST_BITS = 80, 1000


class _Absent:
    def __repr__(self) -> str:
        return "(none)"


Cell = tuple[str, Any, Any]
"""A place in words, what is published there, and what has been computed."""


def differences(fresh: dict[str, Path], out: Path) -> Iterator[str]:
    """`fresh` holds the results that each of these folders of the site should have."""
    for name, folder in fresh.items():
        try:
            found = list(_compare(out / name, folder))
        except (OSError, ValueError, TypeError, AttributeError, KeyError, StopIteration):
            found = ["results.json or a table is missing or damaged"]
        yield from (f"{name}: {difference}" for difference in found)


def leftovers(folders: set[str], out: Path) -> Iterator[str]:
    for file in sorted(out.glob("*/results.json")):
        if file.parent.name not in folders:
            yield f"{file.parent.name}: is published, but is no longer in the project"


def _compare(site: Path, computed: Path) -> Iterator[str]:
    published, fresh = Results.load(site), Results.load(computed)
    for kind in ("values", "params"):
        old, new = flatten(getattr(published, kind)), flatten(getattr(fresh, kind))
        for key in old | new:
            cells = _cells(key, old.get(key, _Absent()), new.get(key, _Absent()))
            yield from _summary(_differing(list(cells)), key)
    for key in published.tables | fresh.tables:
        if key not in fresh.tables:
            yield f"{published.tables[key]['file']} is published, but is no longer made"
        elif key not in published.tables:
            yield f"{fresh.tables[key]['file']} is not published"
        else:
            yield from _compare_tables(site, published.tables[key], computed, fresh.tables[key])


def _compare_tables(site: Path, old: Json, computed: Path, new: Json) -> Iterator[str]:
    file = new["file"]
    if old["columns"] != new["columns"]:
        yield f"{file} is published with the columns {old['columns']}, now {new['columns']}"
    elif file_digest(site / old["file"]) != file_digest(computed / file):
        was, now = list(table_rows(site, old)), list(table_rows(computed, new))
        if len(was) != len(now):
            yield f"{file} is published with {len(was)} rows, and now has {len(now)}"
            return
        found = []
        for column in new["columns"]:
            found += _differing(
                [
                    (f'{file}, row {number}, column "{column}"', a[column], b[column])
                    for number, (a, b) in enumerate(zip(was, now, strict=True), 1)
                ]
            )
        yield from _summary(found, file)


def _cells(place: str, old: Any, new: Any) -> Iterator[Cell]:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from _cells(f"{place}[{at}]", *pair)
    elif isinstance(old, list) and isinstance(new, list):
        yield f"the length of {place}", len(old), len(new)
    elif isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        for key in old:
            yield from _cells(f"{place}.{key}", old[key], new[key])
    else:
        yield place, old, new


def _differing(cells: list[Cell]) -> list[Cell]:
    """Of one column or array."""
    scale = max((abs(new) for _, _, new in cells if isinstance(new, float)), default=0.0)

    def is_same(old: Any, new: Any) -> bool:
        if isinstance(old, float) and isinstance(new, float):
            return math.isclose(old, new, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_NOISE * scale)
        return bool(old == new)

    return [(place, old, new) for place, old, new in cells if not is_same(old, new)]


def _summary(cells: list[Cell], whole: str) -> Iterator[str]:
    """One line, about the cell that differs most."""
    if cells:
        place, old, new = max(cells, key=lambda cell: _relative_gap(*cell[1:]))
        was, now = (repr(value)[:_LONGEST_SHOWN] for value in (old, new))
        line = f"{place} is published as {was}, and is now {now}"
        if _is_number(old) and _is_number(new):
            share = f", or {100 * (new - old) / abs(old):+.3g}%" if old else ""
            line += f" ({new - old:+.3g}{share})"
        yield line + (f"; {len(cells):,} cells of {whole} differ" if len(cells) > 1 else "")


def _relative_gap(old: Any, new: Any) -> float:
    if _is_number(old) and _is_number(new):
        return abs(new - old) / max(abs(old), abs(new))
    return math.inf


def _is_number(value: Any) -> TypeGuard[float]:
    """One that arithmetic in floats can take."""
    return type(value) is float or (type(value) is int and value.bit_length() < _MOST_BITS)
