"""Laying a report out on paper."""

import logging
import mimetypes
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from report.errors import InputError
from report.render.pdf import shortcuts
from report.render.pdf.pango import missing_pango
from report.tracking.fingerprints import digest

# The report and the assets appear under this made-up folder, and nothing else can be reached.
_BASE = "file:///labpress/"
_FORMULA = re.compile(r'(<img class="maths" [^>]*src=")data:image/svg\+xml,([^"]*)')
_OPTIONS = {"pdf_variant": "pdf/ua-1", "presentational_hints": True}


def write_pdf(folder: Path, name: str, page: Path, assets: Path) -> None:
    try:
        weasyprint = shortcuts.weasyprint()
    except OSError:
        raise missing_pango() from None
    tempfile.tempdir = str(folder.parent)  # WeasyPrint copies the fonts, and would leave them
    logging.getLogger("weasyprint").addHandler(complaints := _Complaints())

    source, formulas = _adapted((page / "private/print.html").read_text("utf-8"))
    fetcher = _fetcher(weasyprint.urls, {"report": page, "assets": assets}, formulas)
    document = weasyprint.HTML(string=source, url_fetcher=fetcher).render(**_OPTIONS)
    for sheet in document.pages:  # each element inside a link repeats it, and is not tagged as one
        sheet.links = [link for link in sheet.links if link[-1].element_tag == "a"]
    document.write_pdf(folder / f"{name}.pdf", **_OPTIONS)

    complaints.report()
    _warn_of_borrowed({font.family for font in document.fonts.values()}, assets)


def _adapted(source: str) -> tuple[str, dict[str, bytes]]:
    """The page as WeasyPrint needs it, and its formulas, which are slow to parse as addresses."""
    formulas = {}

    def set_aside(formula: re.Match[str]) -> str:
        path = f"formulas/{digest(formula[2])[:16]}.svg"
        formulas[path] = unquote(formula[2]).encode()
        return formula[1] + path

    source = _FORMULA.sub(set_aside, source)
    # Only what is fetched gets a base, so that links to the report's files stay relative.
    source = re.sub(r'(<img [^>]*?\bsrc=")(?!data:)', rf"\1{_BASE}report/", source)
    source = re.sub(r'((?:<link|<img) [^>]*?=")[^"]*\.\./assets/', rf"\1{_BASE}assets/", source)
    # PDF/UA wants a list item's content in an LBody, which is how WeasyPrint tags a dd there.
    return re.sub(r"<li\b[^>]*>", r"\g<0><dd>", source), formulas


def _fetcher(urls: Any, folders: dict[str, Path], formulas: dict[str, bytes]) -> Any:
    class OwnFiles(urls.URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url.startswith("data:"):
                return super().fetch(url, headers)
            group, _, path = unquote(url.removeprefix(_BASE)).partition("/")
            if group not in folders or ".." in path.split("/"):
                raise ValueError("it is not one of the report's own files")
            file = folders[group] / path.lstrip("/")
            content = formulas.get(path) or file.read_bytes()
            if path.startswith(("formulas/", "figures/")):
                content = shortcuts.without_uses(content.decode()).encode()
            kind = mimetypes.types_map.get(file.suffix.lower(), "application/octet-stream")
            return urls.URLFetcherResponse(url, content, {"Content-Type": kind})

    return OwnFiles()


def _warn_of_borrowed(families: set[str], assets: Path) -> None:
    styles = "".join(sheet.read_text("utf-8") for sheet in assets.glob("*.css"))
    for family in sorted(families):
        if not re.search(rf"@font-face[^}}]*{re.escape(family)}", styles):
            warnings.warn(
                f"The PDF takes glyphs from this machine's {family}, which is not one of the "
                "report's fonts, so it may look different when built elsewhere.",
                stacklevel=1,
            )


class _Complaints(logging.Handler):
    """WeasyPrint only logs what has gone wrong, and carries on."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.heard: list[tuple[int, str]] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.heard.append((record.levelno, record.getMessage().replace(_BASE, "")))

    def report(self) -> None:
        for level, message in self.heard:
            if glyph := re.search(r'\.notdef glyph.*?(".*" \(U\+\w+\))', message):
                warnings.warn(f"No font has a glyph for {glyph[1]}.", stacklevel=1)
            elif level >= logging.ERROR:
                raise InputError(f"The PDF cannot be made: {message[:300]}")
            elif "media type" not in message:  # a theme's rules for screens
                warnings.warn(f"In the PDF: {message[:300]}", stacklevel=1)
