"""Plotly's and Altair's charts, as the specifications that their scripts draw."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from report.errors import InputError
from report.results import Json, write_file

_ON_A_GLOBE = {"choropleth", "scattergeo"}
_ON_TILES = ("map", "mapbox")
_WORD = re.compile(r"\w+")
_READS_WHOLE_ROWS = re.compile(r'"content": "data"|"geoshape"|"geojson"|"lookup"|datum\[(?!\'|\\")')
_DATA_ITSELF = ("datasets", "values", "usermeta")


class NeedsAnotherSiteError(InputError):
    """A report makes no outside request, so it cannot show this."""

    def __init__(self, what: str, remedy: str) -> None:
        super().__init__(f"It loads {what} from elsewhere, and a report must be whole. {remedy}")


def save_plotly(folder: Path, stem: str, figure: Any) -> Json:
    return save_plotly_spec(folder, stem, json.loads(figure.to_json()))


def save_altair(folder: Path, stem: str, chart: Any) -> Json:
    import altair

    with altair.data_transformers.enable("default", max_rows=None):  # as its own save() does
        return save_vega_spec(folder, stem, chart.to_dict())


def save_plotly_spec(folder: Path, stem: str, spec: Json) -> Json:
    layout = spec.get("layout", {})
    if any(_needs_a_base_map(trace, layout) for trace in spec.get("data", [])):
        raise NeedsAnotherSiteError(
            "its base map",
            'Give it your own geojson, with update_geos(visible=False) or map_style="white-bg".',
        )
    for image in layout.get("images", []):
        if not image.get("source", "data:").startswith("data:"):
            raise NeedsAnotherSiteError(image["source"], "Give it the image itself, from PIL.")
    return _save(folder, stem, "plotly", spec, layout.get("title"))


def save_vega_spec(folder: Path, stem: str, spec: Json) -> Json:
    for address in _addresses(spec):
        if isinstance(address, str) and not address.startswith("data:"):
            raise NeedsAnotherSiteError(address, "Read the data first, and give the chart a frame.")
        is_a_column = not isinstance(address, str)
        if is_a_column and '"http' in json.dumps([spec.get("datasets"), spec.get("data"), address]):
            raise NeedsAnotherSiteError("its images", "Give them as data: addresses.")
    return _save(folder, stem, "vega", _without_unused_columns(spec), spec.get("title"))


def _without_unused_columns(spec: Json) -> Json:
    """Altair embeds the whole frame, which would publish columns that the chart never shows."""
    rest = json.dumps(spec | {"datasets": None}, ensure_ascii=False)
    if "datasets" not in spec or _READS_WHOLE_ROWS.search(rest):
        return spec
    mentioned = set(_WORD.findall(rest))

    @cache
    def is_used(column: str) -> bool:
        return mentioned.issuperset(_WORD.findall(column))

    def trimmed(row: object) -> object:
        return {k: v for k, v in row.items() if is_used(k)} if isinstance(row, dict) else row

    datasets = {
        name: [*map(trimmed, rows)] if isinstance(rows, list) else rows
        for name, rows in spec["datasets"].items()
    }
    return spec | {"datasets": datasets}


def _needs_a_base_map(trace: Json, layout: Json) -> bool:
    kind, shapes = trace.get("type", ""), trace.get("geojson")
    if kind in _ON_A_GLOBE:
        shows_the_world = layout.get(trace.get("geo", "geo"), {}).get("visible", True)
        return shows_the_world or ("locations" in trace and not isinstance(shapes, dict))
    if kind.endswith(_ON_TILES) and kind not in ("heatmap", "treemap"):
        style = layout.get(trace.get("subplot", "map"), {}).get("style")
        return style != "white-bg" or isinstance(shapes, str)
    return False


def _addresses(spec: object) -> Iterator[object]:
    if isinstance(spec, dict):
        yield from [spec["url"]] if "url" in spec else []
        spec = [part for name, part in spec.items() if name not in _DATA_ITSELF]
    for part in spec if isinstance(spec, list) else []:
        yield from _addresses(part)


def _save(folder: Path, stem: str, library: str, spec: Json, title: Any) -> Json:
    file = f"figures/{stem}.{library}.json"
    # Through text, since a browser reads no NaN.
    strict = json.loads(json.dumps(spec), parse_constant=lambda _: None)
    write_file(folder, file, json.dumps(strict, separators=(",", ":")))
    words = title.get("text") if isinstance(title, dict) else title
    description = " ".join(words) if isinstance(words, list) else str(words or "")
    return {"file": file, "kind": "chart", "library": library, "description": description}
