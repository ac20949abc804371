"""What went wrong in a PDF. WeasyPrint only logs it, and carries on."""

import logging
import re
import warnings
from pathlib import Path

from report.errors import InputError
from report.render.pdf.files import BASE
from report.render.pdf.pango import install_command

_LONGEST_QUOTE = 300


class Complaints(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._heard: list[tuple[int, str]] = []
        logging.getLogger("weasyprint").addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self._heard.append((record.levelno, record.getMessage().replace(BASE, "")))

    def report(self) -> None:
        for level, message in self._heard:
            if glyph := re.search(r'\.notdef glyph.*?(".*" \(U\+\w+\))', message):
                _warn(f"No font has a glyph for {glyph[1]}.")
            elif level >= logging.ERROR:
                raise InputError(f"The PDF cannot be made: {message[:_LONGEST_QUOTE]}")
            elif "HarfBuzz-Subset" in message:  # said once for each font
                _warn(f"PDFs are made sooner with harfbuzz-subset: {install_command()}")
            elif "media type" not in message:  # a theme's rules for screens
                _warn(f"In the PDF: {message[:_LONGEST_QUOTE]}")


def warn_of_borrowed(families: set[str], assets: Path) -> None:
    styles = "".join(sheet.read_text("utf-8") for sheet in assets.glob("*.css"))
    for family in sorted(families):
        if not re.search(rf"@font-face[^}}]*{re.escape(family)}", styles):
            _warn(
                f"The PDF takes glyphs from this machine's {family}, which is not one of the "
                "report's fonts, so it may look different when built elsewhere."
            )


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=1)
