"""pandas' DataFrames and Series as plain columns."""

from pathlib import Path
from typing import Any

import pandas as pd

from report.execute.results.columns import cell, distinct
from report.execute.results.values import label
from report.results import Json, save_table


def save(folder: Path, stem: str, table: "pd.DataFrame | pd.Series[Any]") -> Json:
    """`axis` in the entry names the columns that follow the `index` ones, as in a crosstab."""
    if isinstance(table, pd.Series):
        table = table.to_frame("value" if table.name is None else table.name)
    axis = label(tuple(table.columns.names))
    levels = range(table.index.nlevels if _index_matters(table.index) else 0)
    index = [table.index.get_level_values(level) for level in levels]
    names = [*(label(level.name) or "index" for level in index), *map(label, table.columns)]
    columns = [*(level.to_series() for level in index), *(column for _, column in table.items())]
    entry = save_table(folder, stem, distinct(names), [*map(_cells, columns)])
    return entry | ({"axis": axis, "index": len(index)} if axis else {})


def _index_matters(index: "pd.Index[Any]") -> bool:
    """Only an index that merely counts the rows is left out."""
    counts = index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index)))
    return any(name is not None for name in index.names) or not (counts or index.empty)


def _cells(column: "pd.Series[Any]") -> list[Any]:
    is_plain_already = column.dtype.kind in "biuf" and not column.hasnans
    return column.tolist() if is_plain_already else [*map(cell, column)]
