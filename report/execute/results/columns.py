"""Tables as plain columns, and the libraries whose tables are no more than that."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from report.execute.results.adapters import is_a
from report.execute.results.values import UnpublishableError, as_json, plain
from report.results import Json, save_table


def save_columns(
    folder: Path, stem: str, names: Iterable[str], columns: Iterable[Iterable[Any]]
) -> Json:
    return save_table(folder, stem, distinct(names), [[*map(cell, column)] for column in columns])


def save_polars(folder: Path, stem: str, table: Any) -> Json:
    if is_a(table, "polars", "LazyFrame"):
        table = table.collect()
    elif is_a(table, "polars", "Series"):
        table = table.to_frame(table.name or "value")
    return save_columns(folder, stem, table.columns, (c.to_list() for c in table.get_columns()))


def save_arrow(folder: Path, stem: str, table: Any) -> Json:
    return save_columns(folder, stem, table.column_names, (c.to_pylist() for c in table.columns))


def save_relation(folder: Path, stem: str, relation: Any) -> Json:
    rows, names = relation.fetchall(), relation.columns
    return save_columns(
        folder, stem, names, ([row[at] for row in rows] for at in range(len(names)))
    )


def save_matrix(folder: Path, stem: str, matrix: Any) -> Json:
    """Its columns are named by position, as NumPy counts."""
    return save_columns(folder, stem, map(str, range(matrix.shape[1])), matrix.T.tolist())


def cell(value: Any) -> Any:
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if value is None or type(value) in (str, bool):
        return value
    try:
        return plain(value, "")
    except UnpublishableError:  # a list, perhaps
        return as_json(value)


def distinct(names: Iterable[str]) -> Sequence[str]:
    """A second "n" becomes "n (2)"."""
    found, seen = [], Counter[str]()
    for name in names:
        unique = name
        while seen[unique]:
            seen[name] += 1
            unique = f"{name} ({seen[name]})"
        seen[unique] = 1
        found.append(unique)
    return found
