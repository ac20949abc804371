"""DataFrames and Series as plain columns."""

from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from report.execute.results.values import Sorter, label, plain
from report.results import Json, save_table


def save(folder: Path, stem: str, key: str, table: "pd.DataFrame | pd.Series[Any]") -> Json:
    if isinstance(table, pd.Series):
        table = table.to_frame("value" if table.name is None else table.name)
    columns = [(label(name, key), column) for name, column in table.items()]
    if _index_matters(table.index):
        levels = map(table.index.get_level_values, range(table.index.nlevels))
        columns[:0] = [(label(level.name, key) or "index", level.to_series()) for level in levels]

    names, seen = [], Counter[str]()
    for name, _ in columns:
        unique = name
        while seen[unique]:
            seen[name] += 1
            unique = f"{name} ({seen[name]})"
        seen[unique] = 1
        names.append(unique)
    return save_table(folder, stem, names, [_cells(column, key) for _, column in columns])


def _index_matters(index: "pd.Index[Any]") -> bool:
    """Only an index that merely counts the rows is left out."""
    counts = index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index)))
    return any(name is not None for name in index.names) or not (counts or index.empty)


def _cells(column: "pd.Series[Any]", key: str) -> list[Any]:
    if column.dtype.kind in "biuf" and not column.hasnans:
        return column.tolist()
    nested = Sorter().sort
    return [
        plain(cell, key) if pd.api.types.is_scalar(cell) else nested(cell, key, 1)
        for cell in column
    ]
