"""Results that bring their own heads, formats and notes, saved beside their data."""

import json
import re
from pathlib import Path

from report.execute.results.columns import save_columns
from report.execute.results.markup import text_of
from report.results import Json, layout_file, write_file

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?(e[-+]?[0-9]+)?")


def with_layout(folder: Path, entry: Json, layout: list[Json]) -> Json:
    write_file(folder, layout_file(entry["file"]), json.dumps(layout))
    return entry | {"has_layout": True}


def save_as_shown(folder: Path, stem: str, layout: list[Json]) -> Json:
    """The CSV holds the longest table that has heads, such as a summary's coefficients.

    Tables with the same heads are stacked, and the head of their first column names each group.
    """
    tables = [block["columns"] for block in layout if "columns" in block]
    main: list[Json] = max(tables, key=_weight, default=[])
    names = _names(main)
    alike = [table for table in tables if _has_heads(table) and _names(table)[1:] == names[1:]]
    stacked = alike or [main]
    cells = [[cell for table in stacked for cell in table[at]["cells"]] for at in range(len(names))]
    columns = [*map(_values, cells)]
    if len(stacked) > 1:
        names[:1] = ["group", "index"]
        columns.insert(0, [_names(table)[0] for table in stacked for _ in table[0]["cells"]])
    return with_layout(folder, save_columns(folder, stem, names, columns), layout)


def _names(columns: list[Json]) -> list[str]:
    return [" ".join(map(text_of, column["heads"])) or "index" for column in columns]


def _has_heads(columns: list[Json]) -> bool:
    return any(column["heads"] for column in columns)


def _weight(columns: list[Json]) -> tuple[bool, int]:
    return _has_heads(columns), len(columns[0]["cells"])


def _values(cells: list[str]) -> list[object]:
    texts = [*map(text_of, cells)]
    signed = [text.replace("−", "-") for text in texts]
    if all(_PLAIN_NUMBER.fullmatch(text) for text in signed if text):
        return [json.loads(text) if text else None for text in signed]
    return [text or None for text in texts]
