"""Traces each line of a template's output back to the file and line that wrote it."""

import re

from jinja2 import nodes

from report.render.source import marks
from report.render.source.passages import Passage, Place

_PLACE = re.compile(f"{marks.OPEN}/(?P<source>[^{marks.CLOSE}]*):(?P<line>\\d+){marks.CLOSE}")
# A template may compute with the text of these, so it must hold no marks.
_CAPTURING = (nodes.AssignBlock, nodes.FilterBlock, nodes.CallBlock)


def trace(node: nodes.Node, source: str, is_in_macro: bool = False) -> None:
    """Make a template write a place into each line of its output."""
    if isinstance(node, nodes.Output):
        node.nodes = [part for child in node.nodes for part in _traced(child, source, is_in_macro)]
    elif not isinstance(node, (*_CAPTURING, nodes.Expr)):
        for child in node.iter_child_nodes():
            trace(child, source, is_in_macro or isinstance(node, nodes.Macro))


def passage(output: str, start: Place) -> Passage:
    """The output without its places. A line that has none comes from the last that was named."""
    places, last = [], start
    for line in output.split("\n"):
        named = [Place(found["source"], int(found["line"])) for found in _PLACE.finditer(line)]
        places.append(named[0] if named else last)
        last = named[-1] if named else last
    return Passage(untraced(output).replace("\r", ""), places)


def untraced(output: str) -> str:
    return _PLACE.sub("", output)


def _traced(node: nodes.Expr, source: str, is_in_macro: bool) -> list[nodes.Expr]:
    """A macro's text is marked from its second line on, so that one line can serve as a value."""

    def place(line: int) -> str:
        return f"{marks.OPEN}/{source}:{line}{marks.CLOSE}"

    if not isinstance(node, nodes.TemplateData):
        before = nodes.TemplateData(place(node.lineno), lineno=node.lineno)
        return [node] if is_in_macro else [before, node]
    lines = node.data.split("\n")
    for at, line in enumerate(lines):
        if (text := line.lstrip()) and (at or not is_in_macro):
            lines[at] = line.removesuffix(text) + place(node.lineno + at) + text
    node.data = "\n".join(lines)
    return [node]
