"""The job that lays a report out on paper."""

import logging
import mimetypes
import platform
import re
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from report.errors import InputError, PangoMissingError
from report.render import shortcuts
from report.steps.fingerprints import digest

# The report and the assets appear under this made-up folder, and nothing else can be reached.
_BASE = "file:///labpress/"
_INSTALL_PANGO = {
    "debian ubuntu": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora rhel": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "apk add pango harfbuzz-subset",
    "suse": "sudo zypper install libpango-1_0-0 libharfbuzz-subset0",
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango (in MSYS2)",
}


def prepare(**_: object) -> None:
    shortcuts.weasyprint()


def pdf(folder: Path, name: str, page: Path, assets: Path) -> None:
    try:
        weasyprint = shortcuts.weasyprint()
    except OSError:
        raise PangoMissingError(
            f"PDFs need the Pango library, so only the pages were built. {_how_to_install()}"
        ) from None
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    class OwnFiles(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url.startswith("data:"):
                return super().fetch(url, headers)
            group, _, path = unquote(url.removeprefix(_BASE)).partition("/")
            if group not in ("report", "assets") or ".." in path.split("/"):
                raise ValueError("it is not one of the report's own files")
            file = (page if group == "report" else assets) / path.lstrip("/")
            kind = mimetypes.types_map.get(file.suffix.lower(), "application/octet-stream")
            content = formulas[path] if path in formulas else file.read_bytes()
            if path.startswith(("formulas/", "figures/")):
                content = shortcuts.without_uses(content.decode()).encode()
            return URLFetcherResponse(url, content, {"Content-Type": kind})

    source = (page / "private/print.html").read_text("utf-8")
    formulas: dict[str, bytes] = {}

    def set_aside(formula: re.Match[str]) -> str:
        path = f"formulas/{digest(formula[1])[:16]}.svg"
        formulas[path] = unquote(formula[1]).encode()
        return f'src="{path}"'

    source = re.sub(r'(?<=em" )src="data:image/svg\+xml,([^"]*)"', set_aside, source)
    # With no base address, links to the report's files stay relative to the PDF.
    source = re.sub(r'(<img [^>]*?\bsrc=")(?!data:)', rf"\1{_BASE}report/", source)
    # PDF/UA wants a list item's content in an LBody, which is how WeasyPrint tags a dd there.
    source = re.sub(r"<li\b[^>]*>", r"\g<0><dd>", source)
    source = source.replace('href="../assets/', f'href="{_BASE}assets/')
    tempfile.tempdir = str(folder.parent)  # WeasyPrint copies the fonts, and would leave them
    logging.getLogger("weasyprint").addHandler(complaints := _Complaints())
    options = {"pdf_variant": "pdf/ua-1"}
    document = weasyprint.HTML(string=source, url_fetcher=OwnFiles()).render(**options)
    for sheet in document.pages:  # each element inside a link repeats it, and is not tagged as one
        sheet.links = [link for link in sheet.links if link[-1].element_tag == "a"]
    document.write_pdf(folder / f"{name}.pdf", **options)
    complaints.report()
    borrowed = {font.family for font in document.fonts.values()}
    for family in sorted(name for name in borrowed if not _is_declared(name, assets)):
        warnings.warn(
            f"Some characters are missing from the report's fonts. The PDF takes their glyphs "
            f"from this machine's {family}, and may look different when built elsewhere.",
            stacklevel=1,
        )


def _is_declared(family: str, assets: Path) -> bool:
    return any(f'"{family}"' in sheet.read_text("utf-8") for sheet in assets.glob("*.css"))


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
            else:
                warnings.warn(f"In the PDF: {message[:300]}", stacklevel=1)


def _how_to_install() -> str:
    systems = {sys.platform}
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        systems |= {release["ID"], *release.get("ID_LIKE", "").split()}
    for names, command in _INSTALL_PANGO.items():
        if systems.intersection(names.split()):
            return f"Install it with:\n  {command}"
    return "Install pango and harfbuzz-subset with your system's package manager."
