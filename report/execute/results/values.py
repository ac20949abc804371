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
from report.inputs.urls import Url
from report.project.files import short_name

MAX_DEPTH = 50
_ELSEWHERE = object()


@dataclass
class Sorter:
    """Turns results into JSON values, and sets tables and figures aside under dotted keys."""

    tables: dict[str, Any] = field(default_factory=dict)
    figures: dict[str, Any] = field(default_factory=dict)

    def sort(self, value: Any, key: str = "", depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise InputError(f'The result "{key[:60]}…" contains itself, or is nested too deeply.')
        if _is(value, "pandas", "DataFrame", "Series"):
            return self._set_aside(self.tables, key, value)
        if figure := _figure_of(value):
            return self._set_aside(self.figures, key, figure)
        if dataclasses.is_dataclass(value) and not isinstance(value, type | Url):
            value = {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
        elif isinstance(value, tuple) and hasattr(value, "_asdict"):
            value = value._asdict()

        if isinstance(value, Mapping):
            items = {label(name, key): item for name, item in value.items()}
            if len(items) < len(value):
                raise InputError(f'Two keys of the result "{key}" are the same as text.')
            kept = self._sort_items(items, key, depth)
            return kept if kept or not items or not depth else _ELSEWHERE
        if _is_finite_array(value):
            return value.tolist()
        if (members := _members(value)) is not None:
            kept = self._sort_items({str(at): item for at, item in enumerate(members)}, key, depth)
            whole = [kept.get(str(at)) for at in range(len(members))]
            return whole if kept or not members else _ELSEWHERE
        scalar = plain(value, key)
        return {math.inf: "Infinity", -math.inf: "-Infinity"}.get(scalar, scalar)

    def _sort_items(self, items: dict[str, Any], key: str, depth: int) -> dict[str, Any]:
        prefix = f"{key}." if depth else ""
        kept = {name: self.sort(item, prefix + name, depth + 1) for name, item in items.items()}
        return {name: item for name, item in kept.items() if item is not _ELSEWHERE}

    def _set_aside(self, pile: dict[str, Any], key: str, value: Any) -> object:
        if key in self.tables or key in self.figures:
            raise InputError(f'Two results have the key "{key}".')
        pile[key] = value
        return _ELSEWHERE


def plain(value: Any, key: str) -> Any:
    """A single value as text, a number, a truth value, or None where it is missing."""
    if _is(value, "numpy", "datetime64", "timedelta64"):
        value = value.astype(f"{value.dtype.kind}8[us]").item()
    elif _is(value, "numpy", "generic", "ndarray") and not value.shape:
        value = None if type(value).__name__ == "MaskedConstant" else value.item()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    match value:
        case Enum():
            return plain(value.value, key)
        case bool():
            return value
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
    if _is(value, "pandas", "Period", "Interval") or _is(value, "uuid", "UUID"):
        return str(value)
    raise InputError(
        f'The result "{key}" holds a {type(value).__name__}, which cannot be published. Return '
        "numbers, text, dates, lists, dicts, arrays, Series, DataFrames, Figures or Axes."
    )


def label(name: Any, key: str) -> str:
    """A key or a heading as text. The levels of a tuple are joined."""
    levels = (plain(level, key) for level in (name if isinstance(name, tuple) else [name]))
    return " ".join(str(level) for level in levels if level not in (None, ""))


def _is(value: object, module: str, *classes: str) -> bool:
    """isinstance, without importing a library that the experiment did not."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, c) for c in classes))


def _is_finite_array(value: Any) -> bool:
    is_numeric = (
        _is(value, "numpy", "ndarray") and value.dtype.kind in "biuf" and value.itemsize <= 8
    )
    return is_numeric and bool(sys.modules["numpy"].isfinite(value).all())


def _members(value: Any) -> list[Any] | None:
    if _is(value, "numpy", "ndarray") and value.ndim:
        return list(value if value.dtype.kind in "mM" else value.tolist())
    if isinstance(value, set | frozenset):
        return sorted(value, key=lambda item: (str(type(item)), item))
    is_array = _is(value, "pandas", "Index") or _is(
        value, "pandas.api.extensions", "ExtensionArray"
    )
    return (
        list(value)
        if is_array or isinstance(value, list | tuple | range | Set | ValuesView)
        else None
    )


def _figure_of(value: Any) -> Any:
    """The figure behind a Figure, Axes, array of Axes, or a seaborn or scikit-learn plot."""
    if "matplotlib.figure" not in sys.modules:
        return None
    if _is(value, "numpy", "ndarray") and value.dtype == object and value.size:
        figures = set(map(_figure_of, value.flat))
        return figures.pop() if len(figures) == 1 else None
    figure: Any = getattr(value, "figure_", None) or getattr(value, "figure", None)
    return figure.figure if _is(figure, "matplotlib.figure", "FigureBase") else None
