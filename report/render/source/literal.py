"""Keeps values literal on their way through Markdown, by disguising their punctuation."""

import html
import re
import string

from markupsafe import Markup

from report.render.language.language import Language
from report.render.language.notation import SUPERSCRIPTS
from report.render.source import marks

# Characters from a private-use plane, in which no Markdown, maths or HTML rule has any interest.
_DISGUISES = {mark: chr(0xF0000 + ord(mark)) for mark in string.punctuation + "\n\t"}
_HIDE = str.maketrans(_DISGUISES | dict.fromkeys("\0\r\x0b\x0c", ""))
_AS_TEXT = str.maketrans({hidden: mark for mark, hidden in _DISGUISES.items()})
_AS_HTML = str.maketrans({hidden: html.escape(mark) for mark, hidden in _DISGUISES.items()})
_TEX = {mark: f"\\{mark}" for mark in "#$%&_{}"} | {
    "\\": r"\backslash ",
    "^": r"\hat{}",
    "~": r"\sim ",
}
_SPACES_IN_TEX = {"\xa0": " ", "\u202f": r"\,", "\u200e": "", "\u200f": ""}
_AS_TEX = str.maketrans(
    {hidden: _TEX.get(mark, mark) for mark, hidden in _DISGUISES.items()} | _SPACES_IN_TEX
)
_FROM_SUPERSCRIPT = str.maketrans({raised: chr(plain) for plain, raised in SUPERSCRIPTS.items()})
_COMMA_IN_NUMBER = re.compile(rf"(?<=\d){_DISGUISES[',']}(?=\d)")
_POWER_OF_TEN = re.compile(f"(?<=×\xa010)[{''.join(SUPERSCRIPTS.values())}]+")


def literal(value: object, language: Language | None = None) -> Markup:
    """A value as Markdown that shows it and means nothing more."""
    if hasattr(value, "__html__"):
        return Markup(value)
    text = value if isinstance(value, str) else (language or Language()).show(value)
    return Markup(marks.without_any(text).translate(_HIDE))


def as_text(markdown: str) -> str:
    return markdown.translate(_AS_TEXT)


def plain(markdown: str) -> str:
    """As text, with each formula as it was typed."""
    return as_text(marks.as_written(markdown))


def as_html(rendered: str) -> str:
    return rendered.translate(_AS_HTML)


def as_tex(formula: str) -> str:
    formula = _COMMA_IN_NUMBER.sub("{,}", formula)
    formula = _POWER_OF_TEN.sub(
        lambda power: f"^{{{power[0].translate(_FROM_SUPERSCRIPT)}}}", formula
    )
    return formula.translate(_AS_TEX)
