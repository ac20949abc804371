"""A run of inline Markdown, in each form that a layout needs."""

from dataclasses import dataclass
from typing import Self

from markupsafe import Markup, escape


@dataclass(frozen=True)
class Phrase:
    html: Markup
    unlinked: Markup
    """Without links, notes and pictures, to stand inside a link or on another page."""
    spoken: str
    """Plain text, with each formula in words."""
    readable: str
    """Plain text, with each formula in symbols."""

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(escape(text), escape(text), text, text)

    def __html__(self) -> Markup:
        return self.html

    def __bool__(self) -> bool:
        return bool(self.html)
