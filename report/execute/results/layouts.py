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
    """The CSV holds the longest table that has heads, such as a summary's coefficients."""
    columns = max((block["columns"] for block in layout if "columns" in block), key=_weight)
    names = [" ".join(map(text_of, column["heads"])) or "index" for column in columns]
    entry = save_columns(folder, stem, names, map(_values, columns))
    return with_layout(folder, entry, layout)


def _weight(columns: list[Json]) -> tuple[bool, int]:
    return any(column["heads"] for column in columns), len(columns[0]["cells"])


def _values(column: Json) -> list[object]:
    texts = [text_of(cell) for cell in column["cells"]]
    signed = [text.replace("−", "-") for text in texts]
    if all(_PLAIN_NUMBER.fullmatch(text) for text in signed if text):
        return [json.loads(text) if text else None for text in signed]
    return [text or None for text in texts]
