"""What an experiment returns, sorted into values, tables and figures."""

import dataclasses
import datetime
import math
import sys
from collections.abc import Mapping, Set, ValuesView
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from numbers import Real
from pathlib import Path, PurePath
from typing import Any

from report.errors import InputError
from report.execute.results.adapters import ADAPTERS, LAST_RESORT, MATRIX, Adapter, is_a
from report.inputs.urls import Url
from report.project.files import short_name

MAX_DEPTH = 50
# Python itself refuses to write or read longer ones.
MAX_DIGITS = sys.int_info.default_max_str_digits
_TOO_LARGE = 10**MAX_DIGITS
_INFINITIES: dict[object, str] = {math.inf: "Infinity", -math.inf: "-Infinity"}
_SCALARS = {type(None), bool, int, float, str}
_QUOTED_OF_KEY, _BYTES_OF_A_FLOAT = 60, 8
_ELSEWHERE = object()
"""Stands for a value that was set aside, or a collection of nothing but those."""


class UnpublishableError(InputError):
    """A value of a type that labpress has no form for."""


@dataclass
class Sorter:
    """Turns results into JSON values. What an adapter saves is set aside, under a dotted key."""

    has_adapters: bool = True
    set_aside: dict[str, tuple[Adapter, Any]] = field(default_factory=dict)

    def sort(self, value: Any, key: str = "", depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise InputError(
                f'The result "{key[:_QUOTED_OF_KEY]}…" contains itself, or is nested too deeply.'
            )
        if type(value) in _SCALARS:
            return self._scalar(value, key)
        if self._adapt(value, key, *ADAPTERS):
            return _ELSEWHERE
        if (entries := _entries(value)) is not None:
            items = {label(name, key): item for name, item in entries.items()}
            if len(items) < len(entries):
                raise InputError(f'Two keys of the result "{key}" are the same as text.')
            for name, item in items.items():
                self._adapt(item, f"{key}.{name}" if depth else name, MATRIX)
            kept = self._sort_items(items, key, depth)
            return kept if kept or not items or not depth else _ELSEWHERE
        if _is_finite_array(value):
            return value.tolist()
        if (members := _members(value)) is not None:
            kept = self._sort_items({str(at): item for at, item in enumerate(members)}, key, depth)
            whole = [kept.get(str(at)) for at in range(len(members))]
            return whole if kept or not members else _ELSEWHERE
        return self._scalar(value, key)

    def _scalar(self, value: Any, key: str) -> Any:
        try:
            scalar = plain(value, key)
        except UnpublishableError:
            if self._adapt(value, key, LAST_RESORT):
                return _ELSEWHERE
            raise
        return _INFINITIES.get(scalar, scalar)

    def _sort_items(self, items: dict[str, Any], key: str, depth: int) -> dict[str, Any]:
        prefix = f"{key}." if depth else ""
        kept = {name: self.sort(item, prefix + name, depth + 1) for name, item in items.items()}
        return {name: item for name, item in kept.items() if item is not _ELSEWHERE}

    def _adapt(self, value: Any, key: str, *adapters: Adapter) -> bool:
        if not self.has_adapters or type(value) in _SCALARS:
            return False
        adapter = next((adapter for adapter in adapters if adapter.accepts(value)), None)
        if adapter and key in self.set_aside:
            raise InputError(f'Two results have the key "{key}".')
        if adapter:
            self.set_aside[key] = (adapter, value)
        return adapter is not None


def as_json(value: Any, key: str = "") -> Any:
    """A value, or a collection of values, with no table or figure in it."""
    return Sorter(has_adapters=False).sort(value, key, depth=1)


def plain(value: Any, key: str) -> Any:
    """A single value as text, a number, a truth value, or None where it is missing."""
    if is_a(value, "numpy", "datetime64", "timedelta64"):
        value = value.astype(f"{value.dtype.kind}8[us]").item()
    elif is_a(value, "numpy", "generic", "ndarray") and not value.shape:
        value = None if type(value).__name__ == "MaskedConstant" else value.item()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    match value:
        case Enum():
            return plain(value.value, key)
        case bool():
            return value
        case int() if abs(value) >= _TOO_LARGE:
            raise InputError(
                f"{_holder(key)} holds a whole number of over {MAX_DIGITS:,} digits. "
                "Return its logarithm, or its digits as text."
            )
        case int():
            return int(value)
        case Real() | Decimal():
            return None if math.isnan(value) else float(value)
        case datetime.datetime():
            return value.isoformat().removesuffix("T00:00:00")
        case datetime.date() | datetime.time():
            return value.isoformat()
        case PurePath():
            return short_name(Path(value), Path.cwd())
        case str() | Url() | datetime.timedelta():
            return str(value)
    if is_a(value, "pandas", "Period", "Interval") or is_a(value, "uuid", "UUID"):
        return str(value)
    raise UnpublishableError(
        f"{_holder(key)} holds a {full_name(value)}, which cannot be published. Return numbers, "
        "text, dates, collections of them, tables, figures or what Jupyter can display. "
        "To publish bytes, return report.File(name, content)."
    )


def full_name(value: object) -> str:
    kind = type(value)
    return f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")


def _holder(key: str) -> str:
    return f'The result "{key}"' if key else "It"


def label(name: Any, key: str = "") -> str:
    """A key or a heading as text. The levels of a tuple are joined."""
    levels = (plain(level, key) for level in (name if isinstance(name, tuple) else [name]))
    return " ".join(str(level) for level in levels if level not in (None, ""))


def _entries(value: Any) -> Mapping[Any, Any] | None:
    if dataclasses.is_dataclass(value) and not isinstance(value, type | Url):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return dict(value._asdict())
    return value if isinstance(value, Mapping) else None


def _is_finite_array(value: Any) -> bool:
    is_numeric = is_a(value, "numpy", "ndarray") and value.dtype.kind in "biuf"
    fits_python = is_numeric and value.itemsize <= _BYTES_OF_A_FLOAT
    return fits_python and bool(sys.modules["numpy"].isfinite(value).all())


def _members(value: Any) -> list[Any] | None:
    if is_a(value, "numpy", "ndarray") and value.ndim:
        return list(value if value.dtype.kind in "mM" else value.tolist())
    if isinstance(value, set | frozenset):
        return sorted(value, key=lambda item: (str(type(item)), item))
    is_column = is_a(value, "pandas.api.extensions", "ExtensionArray")
    is_sequence = isinstance(value, list | tuple | range | Set | ValuesView)
    return list(value) if is_sequence or is_column or is_a(value, "pandas", "Index") else None
