"""A cell's code and its outputs, as finished HTML."""

import re
from pathlib import Path
from typing import Any

from markupsafe import Markup

from report.render.exhibits.listings import highlight
from report.render.language.language import Language
from report.render.notebook.terminal import settled
from report.render.site.layout import load_layout
from report.render.source.passages import Ready

MAX_CHARACTERS, MAX_LINES = 500_000, 5_000
_SHOWN_OF_EACH_END = 50
_LONGEST_EXCERPTED_LINE = 500
# Text wider than the paper is set smaller, down to a size that can still be read. Then it wraps.
_FITS_PAPER, _FITS_IF_SMALL = 88, 125


class Blocks:
    """Text that is too long to show is written whole in `folder`."""

    def __init__(self, language: Language, folder: Path) -> None:
        self._macros: Any = load_layout("notebook", language).module
        self._folder = folder
        self._long_texts = 0

    def code(self, source: str) -> Ready:
        dialect = "ipython3" if _has_magic(source) else "python"
        html = Markup(self._macros.code(highlight(source, dialect)))
        return Ready(html, html, source)

    def text(self, printed: str, kind: str) -> Ready:
        text, whole = settled(printed), ""
        if not text:
            return Ready(Markup(), Markup())
        if len(text) > MAX_CHARACTERS or text.count("\n") >= MAX_LINES:
            text, whole = _excerpt(text), self._written(text)
        widest = max(map(len, text.split("\n")))
        wraps = widest > _FITS_IF_SMALL
        scale = 1 if wraps else min(1, _FITS_PAPER / widest)
        screen, paper = (
            Markup(self._macros.text(text, kind, whole, wraps, round(scale, 2), on_paper))
            for on_paper in (False, True)
        )
        return Ready(screen, paper, text)

    def display(self, screen: Markup, paper: Markup, words: str) -> Ready:
        return Ready(
            Markup(self._macros.display(screen)), Markup(self._macros.display(paper)), words
        )

    def _written(self, text: str) -> str:
        self._long_texts += 1
        name = f"output-{self._long_texts}.txt"
        (self._folder / name).write_bytes(text.encode(errors="replace"))
        return name


def _has_magic(source: str) -> bool:
    return bool(re.search(r"(?m)^\s*[%!]", source))


def _excerpt(text: str) -> str:
    lines = text.split("\n")
    if len(lines) > 2 * _SHOWN_OF_EACH_END:
        lines = [*lines[:_SHOWN_OF_EACH_END], "…", *lines[-_SHOWN_OF_EACH_END:]]
    limit = _LONGEST_EXCERPTED_LINE
    return "\n".join(line if len(line) <= limit else f"{line[:limit]}…" for line in lines)
