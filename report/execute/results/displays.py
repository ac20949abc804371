"""Anything that Jupyter can display, saved in the richest of its forms that a report can show."""

import base64
import io
import re
from pathlib import Path
from typing import Any

from report.errors import InputError
from report.execute.results import charts, markup
from report.execute.results.adapters import DISPLAY_METHODS
from report.execute.results.charts import NeedsAnotherSiteError
from report.execute.results.layouts import save_as_shown, with_layout
from report.execute.results.svg import PER_INCH, size_in_inches
from report.execute.results.values import full_name
from report.results import Json, write_file

_PICTURES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/webp": "webp"}
_VEGA = re.compile(r"application/vnd\.vega(lite)?\.v\d+[.+]json")
_NOT_FOR_READERS = re.compile(r"^<[^<>]* object>$| at 0x[0-9a-fA-F]+>")
# The frame may run its own scripts, but can reach nothing. It tells the page how tall it is.
_FRAME = """<!DOCTYPE html><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src data: blob: 'unsafe-inline' 'unsafe-eval'">
<style>body { font: 14px sans-serif }</style>
<script>{
  const tell = () => parent.postMessage(document.documentElement.offsetHeight, "*");
  addEventListener("load", tell);
  new ResizeObserver(tell).observe(document.documentElement);
}</script>
"""


def save(folder: Path, stem: str, value: Any) -> Json:
    bundle, metadata = _forms_of(value)
    if "text/markdown" in bundle and "text/html" not in bundle:
        from markdown_it import MarkdownIt

        bundle["text/html"] = MarkdownIt().enable("table").render(bundle["text/markdown"])
    if entry := _save_richest(folder, stem, bundle, metadata):
        return entry
    if "text/latex" not in bundle:
        raise InputError(f"This {full_name(value)} displays no picture, table, HTML or formula.")
    file = f"figures/{stem}.tex"
    write_file(folder, file, bundle["text/latex"])
    return {"file": file, "kind": "formula", "tex": bundle["text/latex"]}


def save_display(folder: Path, stem: str, bundle: Json, metadata: Json) -> Json | None:
    """A notebook's output, by MIME type. None if it has only text, Markdown or LaTeX."""
    try:
        return _save_richest(folder, stem, bundle, metadata)
    except NeedsAnotherSiteError:
        return {"kind": "remote", "text": _plain_text(bundle)}


def _forms_of(value: Any) -> tuple[Json, Json]:
    """Each method may give its form alone, with metadata, or None."""

    def asked(method: str, **options: None) -> tuple[Any, Json]:
        answer = getattr(value, method)(**options) if hasattr(type(value), method) else None
        return answer if isinstance(answer, tuple) else (answer, {})

    bundle, metadata = asked("_repr_mimebundle_", include=None, exclude=None)
    bundle, metadata = dict(bundle or {}), dict(metadata or {})
    for mime, method in DISPLAY_METHODS.items():
        if mime not in bundle:
            bundle[mime], metadata[mime] = asked(method)
    bundle.setdefault("text/plain", repr(value))
    return {mime: form for mime, form in bundle.items() if form is not None}, metadata


def _save_richest(folder: Path, stem: str, bundle: Json, metadata: Json) -> Json | None:
    if spec := bundle.get("application/vnd.plotly.v1+json"):
        return charts.save_plotly_spec(folder, stem, spec)
    if mime := next(filter(_VEGA.fullmatch, bundle), None):
        return charts.save_vega_spec(folder, stem, bundle[mime])
    if svg := bundle.get("image/svg+xml"):
        return _save_svg(folder, stem, svg.decode() if isinstance(svg, bytes) else svg)
    if mime := next((mime for mime in _PICTURES if mime in bundle), None):
        return _save_picture(folder, f"{stem}.{_PICTURES[mime]}", bundle[mime], metadata.get(mime))
    if source := bundle.get("text/html"):
        return _save_html(folder, stem, source, _plain_text(bundle))
    return None


def _save_svg(folder: Path, stem: str, svg: str) -> Json:
    if "xmlns=" not in svg:  # needless inside HTML, but not in a file
        svg = svg.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
    file = f"figures/{stem}.svg"
    write_file(folder, file, svg.lstrip())
    return {"file": file, "kind": "image", **size_in_inches(svg.lstrip())}


def _save_picture(folder: Path, name: str, content: bytes | str, asked: Json | None) -> Json:
    from PIL import Image

    raw = base64.b64decode(content) if isinstance(content, str) else content
    with Image.open(io.BytesIO(raw)) as picture:
        size = {"width": picture.width, "height": picture.height}
    wanted = {side: str((asked or {}).get(side)) for side in size}
    scale = next((int(n) / size[side] for side, n in wanted.items() if n.isdecimal()), 1)
    write_file(folder, file := f"figures/{name}", raw)
    inches = {side: round(pixels * scale / PER_INCH["px"], 2) for side, pixels in size.items()}
    return {"file": file, "kind": "image", **inches}


def _save_html(folder: Path, stem: str, source: str, text: str) -> Json:
    if address := markup.fetched_by(source):
        raise NeedsAnotherSiteError(address.partition("?")[0], "Return a picture of it instead.")
    root, file = markup.parse(source), f"figures/{stem}.html"
    if markup.is_active(root):
        write_file(folder, file, _FRAME + source)
        return {"file": file, "kind": "frame", "text": text}
    layout = markup.read_layout(root)
    if any("columns" in block for block in layout):
        return save_as_shown(folder, stem, layout)
    write_file(folder, file, _FRAME + "".join(block["html"] for block in layout))
    return with_layout(folder, {"file": file, "kind": "html"}, layout)


def _plain_text(bundle: Json) -> str:
    text = str(bundle.get("text/plain", ""))
    return "" if _NOT_FOR_READERS.search(text) else text
