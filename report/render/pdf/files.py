"""A report's page and files, as WeasyPrint is given them."""

import html
import mimetypes
import re
from hashlib import sha256
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from weasyprint.urls import URLFetcher, URLFetcherResponse

from report.render.pdf.drawings.placing import Drawings
from report.render.pdf.jobs import MakePdf

# The report and the assets appear under this made-up folder, and nothing else can be reached.
BASE = "file:///labpress/"
_FORMULA = re.compile(
    r'(<img class="maths" [^>]*? data-text="([^"]*)"[^>]*? src=")data:image/svg\+xml,([^"]*)'
)


class OwnFiles(URLFetcher):  # type: ignore[misc]
    def __init__(self, report: MakePdf, drawings: Drawings) -> None:
        super().__init__()
        self._folders = {"report": report.page, "assets": report.assets}
        self._charts = report.drawings
        self._drawings = drawings
        self._formulas: dict[str, tuple[bytes, str]] = {}

    def page(self) -> str:
        """With each formula set aside as a file, before its long address can slow the parser."""
        source = (self._folders["report"] / "private/print.html").read_text("utf-8")
        return _FORMULA.sub(self._set_aside, source)

    def fetch(self, url: str, headers: Any = None) -> Any:
        if url.startswith("data:"):
            return super().fetch(url, headers)
        group, _, path = unquote(url.removeprefix(BASE)).partition("/")
        if group not in self._folders or ".." in path.split("/"):
            raise ValueError("it is not one of the report's own files")
        folder = self._folders[group]
        if self._charts and group == "report" and path.startswith("drawings/"):
            folder = self._charts
        file = folder / path.lstrip("/")
        kind = mimetypes.types_map.get(file.suffix.lower(), "application/octet-stream")
        if path in self._formulas:
            content = self._drawings.stand_in(*self._formulas[path])
        elif group == "report" and kind == "image/svg+xml":
            content = self._drawings.stand_in(file.read_bytes())
        else:
            content = file.read_bytes()
        return URLFetcherResponse(url, content, {"Content-Type": kind})

    def _set_aside(self, formula: re.Match[str]) -> str:
        start, text, svg = formula.groups()
        path = f"formulas/{sha256((text + svg).encode()).hexdigest()}.svg"
        self._formulas[path] = unquote_to_bytes(svg), html.unescape(text)
        return start + path
