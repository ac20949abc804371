"""A report's results as the history keeps them: small values whole, the others in outline."""

import hashlib
import json
import math
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from report.results import Json, Results, table_rows
from report.tracking.fingerprints import file_digest

MOST_ITEMS, MOST_CHARACTERS = 100, 2_000
NOISE = 1e-12
"""Machines differ in the last digits of a result, and so small a share is no change."""
CHECKSUM_NOISE = 1e-11
_DIGITS = 16
_OUTLINE = {"kind": str, "size": int, "digest": str, "checksum": float}


def snapshot(folder: Path, known: Json) -> Json:
    """Values and tables by name. `known` is an earlier snapshot, which spares reading a table."""
    results = Results.load(folder)
    tables = {
        name: _table_outline(folder, table, known.get(name))
        for name, table in results.tables.items()
        if not name.startswith("_")
    }
    return {name: kept(value) for name, value in results.findings.items()} | tables


def kept(value: Any) -> Any:
    """The value itself, or its outline if it is long."""
    if isinstance(value, str) and len(value) > MOST_CHARACTERS:
        return _outline("text", len(value), [[value]])
    if not isinstance(value, list):
        return value
    leaves = list(_leaves(value))
    characters = sum(len(leaf) for leaf in leaves if isinstance(leaf, str))
    is_long = len(leaves) > MOST_ITEMS or characters > MOST_CHARACTERS
    return _outline("list", len(value), [leaves]) if is_long else value


def is_outline(value: object) -> bool:
    """No other value is a filled dict, since nested values are kept under dotted names."""
    if not isinstance(value, dict):
        return False
    return all(isinstance(value.get(name), kind) for name, kind in _OUTLINE.items())


def is_same(old: Any, new: Any) -> bool:
    if is_outline(old) and is_outline(new):
        is_near = math.isclose(old["checksum"], new["checksum"], rel_tol=0, abs_tol=CHECKSUM_NOISE)
        return is_near and old["digest"] == new["digest"]
    return _is_same_value(old, new)


def _is_same_value(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_is_same_value(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_is_same_value, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=NOISE)
    return bool(old == new)


def _table_outline(folder: Path, table: Json, known: Any) -> Json:
    content = file_digest(folder / table["file"])[:_DIGITS]
    if is_outline(known) and known.get("file") == content:
        return dict(known)
    columns: dict[str, list[Any]] = {name: [name] for name in table["columns"]}
    for row in table_rows(folder, table):
        for name, cell in row.items():
            columns[name].append(cell)
    return _outline("table", table["rows"], columns.values()) | {"file": content}


def _outline(kind: str, size: int, columns: Iterable[list[Any]]) -> Json:
    """Real numbers go into a checksum, which noise barely moves, and all else into a digest."""
    digest, checksum, weights = hashlib.sha256(), 0.0, _weights()
    for column in columns:
        digest.update(json.dumps([0.5 if _is_real(cell) else cell for cell in column]).encode())
        reals = [*filter(_is_real, column)]
        if largest := max(map(abs, reals), default=0):
            shares = [real / largest for real in reals]
            weighted = math.fsum(share * next(weights) for share in shares)
            checksum += weighted / math.hypot(*shares) + math.log(largest) * next(weights)
    short = digest.hexdigest()[:_DIGITS]
    return {"kind": kind, "size": size, "digest": short, "checksum": checksum}


def _weights() -> Iterator[float]:
    """Unequal and never near zero, so that any cell counts and two that swap places do too."""
    generator = random.Random(0)  # Python promises this sequence in every version
    while True:
        draw = generator.random() - 0.5
        yield draw + math.copysign(0.5, draw)


def _is_real(cell: object) -> bool:
    return isinstance(cell, float) and math.isfinite(cell)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield value
