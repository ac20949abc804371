"""Pandoc's citations: [see @key, p. 4; @other] and @key."""

import re
from dataclasses import dataclass

from report.render.source.inlines.cursor import Cursor
from report.render.source.literal import as_text

_CITED = re.compile(
    r"(?<![\w@\\/.])(?P<no_author>-)?@(?:\{(?P<braced>[^{}\s]+)\}|(?P<key>\w++(?:[-:./+&]\w++)*+))"
)
_GROUP = re.compile(r"\[([^\[\]]++)\]")
_LOCATOR = re.compile(r" ?\[([^\[\]@^]++)\](?![(\[{])")


@dataclass(frozen=True)
class Cite:
    """One work in a citation. The prefix and the suffix are Markdown."""

    key: str
    prefix: str = ""
    suffix: str = ""
    names_author: bool = True


def bracketed(cursor: Cursor) -> bool:
    group = cursor.match(_GROUP)
    # The parser looks ahead for links within a link's text, and would take this for one.
    if not group or cursor.is_looking_ahead:
        return False
    cites = []
    for part in group[1].split(";"):
        if not (found := _CITED.search(part)):
            return False
        cites.append(_cite(found, part[: found.start()].lstrip(), part[found.end() :].rstrip()))
    return cursor.take("citation", group.end(), cites=cites, is_narrative=False)


def narrative(cursor: Cursor) -> bool:
    found = cursor.match(_CITED)
    if not found or cursor.is_looking_ahead or cursor.state.linkLevel:
        return False
    locator = cursor.match(_LOCATOR, found.end())
    cite = _cite(found, "", f", {locator[1]}" if locator else "")
    return cursor.take("citation", (locator or found).end(), cites=[cite], is_narrative=True)


def _cite(cited: re.Match[str], prefix: str, suffix: str) -> Cite:
    return Cite(cited["key"] or as_text(cited["braced"]), prefix, suffix, not cited["no_author"])
