"""Pandoc's attributes: {#name .class key=value}."""

import re
from dataclasses import dataclass, field

from report.render.source.literal import plain

_ONE = r"""\#(?P<id>[^\s{}#]++)|\.(?P<kind>[^\W\d][\w-]*+)|(?P<unnumbered>-)(?![^\s}])
    |(?P<key>[^\W\d][\w.-]*+)\ *=\ *
        (?:"(?P<quoted>[^"]*)"|'(?P<single>[^']*)'|(?P<bare>[^\s{}"',]++))
"""
_ATTRIBUTE = re.compile(_ONE, re.VERBOSE)
ATTRIBUTES = re.compile(rf"\{{:?\s*+(?:(?:{_ONE})[\s,]*+)++\}}", re.VERBOSE)
_AT_THE_END = re.compile(rf"{ATTRIBUTES.pattern}\s*$", re.VERBOSE)


@dataclass(frozen=True)
class Attributes:
    id: str = ""
    classes: tuple[str, ...] = ()
    values: dict[str, str] = field(default_factory=dict)
    """Each is still Markdown."""

    def text(self, key: str) -> str:
        return plain(self.values.get(key, ""))

    @property
    def for_html(self) -> dict[str, str]:
        attrs = {"id": self.id, "class": " ".join(self.classes), "style": self.text("style")}
        return {key: text for key, text in attrs.items() if text}


def read_attributes(written: str) -> Attributes:
    name, classes, values = "", [], {}
    for found in _ATTRIBUTE.finditer(written):
        if found["id"]:
            name = plain(found["id"])
        elif found["key"]:
            values[found["key"]] = found["quoted"] or found["single"] or found["bare"] or ""
        else:
            classes.append(found["kind"] or "unnumbered")
    return Attributes(name, tuple(classes), values)


def split_attributes(line: str) -> tuple[str, Attributes]:
    """A heading or a caption, and the attributes that end it. A set such as {a=1} is text."""
    found = _AT_THE_END.search(line)
    attributes = read_attributes(found[0]) if found else Attributes()
    if not found or not (attributes.id or attributes.classes or "points" in attributes.values):
        return line, Attributes()
    return line[: found.start()].rstrip(), attributes
