"""What Pandoc and Quarto add within a line: notes, scripts and attributes."""

import re

from report.render.source.attributes import ATTRIBUTES, read_attributes
from report.render.source.inlines.cursor import BRACKETS, Cursor

_NOTE = re.compile(r"\[\^([^\s\[\]]++)\]")
# Stricter than Pandoc, so that x^2+y^2 and 5~10~15 stay as they were typed.
_SCRIPT = re.compile(r"\^[+−-]?\w{1,12}[+−-]?\^(?![\w({])|(?<!~)~\w{1,12}~(?![~\d])")
_RAW = re.compile(r"(?<=`)\{=\w+\}")
_SHORTCODE = re.compile(r"\{\{<[^<>]*>\}\}")


def note(cursor: Cursor) -> bool:
    """[^name]"""
    found = cursor.match(_NOTE)
    return found is not None and cursor.take("note_use", found.end(), name=found[1])


def inline_note(cursor: Cursor) -> bool:
    """^[text]"""
    pair = cursor.match(BRACKETS, cursor.state.pos + 1)
    return pair is not None and cursor.wrap("note", pair)


def script(cursor: Cursor) -> bool:
    """m^2^ and CO~2~"""
    pair = cursor.match(_SCRIPT)
    return pair is not None and cursor.wrap("sup" if pair[0][0] == "^" else "sub", pair)


def span(cursor: Cursor) -> bool:
    """[text]{.class}"""
    pair = cursor.match(BRACKETS)
    if not pair or not (found := cursor.match(ATTRIBUTES, pair.end())):
        return False
    return cursor.wrap("span", pair, read_attributes(found[0]), end=found.end())


def attributes(cursor: Cursor) -> bool:
    """{width=50%} after an image, a link or code."""
    state = cursor.state
    owner = state.tokens[-1].type if state.tokens and not cursor.is_looking_ahead else ""
    follows_owner = owner in ("link_close", "code_inline") and not state.pending
    follows_image = owner == "image" and not state.pending.strip()
    found = cursor.match(ATTRIBUTES) if follows_owner or follows_image else None
    if found:
        state.tokens[-1].meta["attributes"] = read_attributes(found[0])
        state.pos = found.end()
    return bool(found)


def raw(cursor: Cursor) -> bool:
    """`code`{=latex}"""
    found = cursor.match(_RAW)
    remedy = "Write what it holds without the backticks and the braces."
    return found is not None and cursor.take("foreign", found.end(), what=found[0], remedy=remedy)


def shortcode(cursor: Cursor) -> bool:
    """{{< video a.mp4 >}}"""
    found = cursor.match(_SHORTCODE)
    return found is not None and cursor.take("foreign", found.end(), what=found[0])
