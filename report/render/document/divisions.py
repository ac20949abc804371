"""What stands between ::: lines: theorems, notes, solutions, and blocks side by side."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass

from report.render.document.labels import Labels, split_prefix
from report.render.language.language import Language
from report.render.source.blocks import THEOREMS
from report.render.source.dialect import MOST_ANSWER_LINES
from report.render.source.markdown import Parser
from report.render.source.nodes import Node

CALLOUTS = ("note", "tip", "warning", "important", "caution")
_KINDS = {*THEOREMS.values(), *CALLOUTS, "proof", "solution", "question", "abstract"}
_MISTYPED = 0.85
"""A class that is this like a kind, and is not that kind, was meant to be it."""
_MOST_COLUMNS = 6
_SCREEN_FORMATS, _PAPER_FORMATS = ("html", "html:js"), ("pdf", "latex", "typst")


@dataclass(frozen=True)
class Titled:
    """What a layout needs to frame a division. Its first child holds its own title."""

    kind: str
    heading: str
    anchor: str


def kind_of(node: Node) -> str:
    for name in node.attributes.classes:
        if (kind := name.lower().removeprefix("callout-")) in _KINDS:
            return kind
    if node.attributes.id.startswith("sol-"):
        return "solution"
    prefix = split_prefix(node.attributes.id)[0]
    return "question" if prefix == "que" else THEOREMS.get(prefix, "")


def leave_out_hidden(root: Node, hides_solutions: bool) -> None:
    """Before anything else sees them, so that nothing in them is counted, linked or published."""
    for node in root.walk("division", "span"):
        for doubt in (*_misspellings(node), *_undecided_conditions(node)):
            if hides_solutions:  # even in a notebook, since a warning would publish the answer
                raise node.place.error(doubt)
            node.place.object_to(doubt)
        classes, values = node.attributes.classes, node.attributes.values
        if "hidden" in classes or ("content-hidden" in classes and not values):
            node.become("group")
        elif hides_solutions and kind_of(node) == "solution":
            if node.meta.get("is_open"):
                raise node.place.error(
                    'End this solution in its cell, or tag its cells "solution".'
                )
            node.become("room")
            node.content = str(whole_number(node, "lines", MOST_ANSWER_LINES))


def open_divisions(root: Node, parser: Parser) -> None:
    """Give each division its title, and each that holds a picture or a table its caption."""
    for node in root.walk("division"):
        node.meta["kind"] = kind_of(node)
        if not node.meta["kind"]:
            _as_plain(node, parser)
            continue
        title = node.attributes.values.get("name") or node.attributes.values.get("title", "")
        named = parser.phrase(title, node.place)
        if not title and node.children and node.children[0].kind == "heading":
            named.children = node.children.pop(0).children
        node.become("titled", [named, *node.children])
        if node.meta["kind"] == "question" and "lines" in node.attributes.values:
            lines = whole_number(node, "lines", MOST_ANSWER_LINES)
            node.children.append(Node("room", node.place, str(lines)))


def number_divisions(root: Node, labels: Labels, language: Language) -> None:
    for node in root.walk("titled"):
        kind, name = node.meta["kind"], node.attributes.id
        if kind == "question":
            continue
        heading, anchor = language.label(kind.title()), ""
        if name or _is_numbered(node):
            label = node.meta["label"] = labels.next(kind, name)
            heading, anchor = label.text, label.anchor
            if name:
                labels.give(name, label, node.place)
        node.meta["frame"] = Titled(kind, heading, anchor)


def whole_number(node: Node, key: str, most: int) -> int:
    text = node.attributes.text(key) or "0"
    if not text.isdecimal() or len(text) > len(str(most)) or int(text) > most:
        raise node.place.error(f'{key} must be a whole number up to {most}, and not "{text}".')
    return int(text)


def _is_numbered(node: Node) -> bool:
    classes = node.attributes.classes
    is_callout = any(name.startswith("callout-") for name in classes)
    return node.meta["kind"] in THEOREMS.values() and not is_callout and "unnumbered" not in classes


def _misspellings(node: Node) -> Iterator[str]:
    """A mistyped solution would be published."""
    for name in () if kind_of(node) or node.kind == "span" else node.attributes.classes:
        if close := difflib.get_close_matches(name.lower(), _KINDS, 1, _MISTYPED):
            yield f'There is no block "{name}". Did you mean "{close[0]}"?'


def _undecided_conditions(node: Node) -> Iterator[str]:
    """Quarto's profiles are often used for solutions, so one that is ignored could show them."""
    for key in node.attributes.values:
        is_known = (
            node.kind == "division" and not kind_of(node) and _only_on_paper(node) is not None
        )
        if key.startswith(("when-", "unless-")) and not (is_known and key.endswith("-format")):
            yield (
                f'labpress cannot decide {key}="{node.attributes.text(key)}". '
                "Use ::: solution for an answer, or {% if %} for another condition."
            )


def _as_plain(node: Node, parser: Parser) -> None:
    """A <div> for the author's own style sheet, or for blocks side by side."""
    attributes, children = node.attributes, node.children
    attrs = attributes.for_html
    if title := attributes.values.get("title"):
        children.insert(
            0, Node("paragraph", node.place, "", [parser.phrase(title, node.place)], "p")
        )
    if "layout-ncol" in attributes.values or "columns" in attributes.classes:
        columns = whole_number(node, "layout-ncol", _MOST_COLUMNS) or len(children)
        attrs |= {"class": "side-by-side", "style": f"--columns:{columns}"}
    node.become("element", children, "div", **attrs)
    node.meta["only_on_paper"] = _only_on_paper(node)


def _only_on_paper(node: Node) -> bool | None:
    """Quarto's conditional content: True for paper alone, False for the screen alone."""
    values = node.attributes.values
    form = values.get("when-format") or values.get("unless-format")
    if form not in (*_SCREEN_FORMATS, *_PAPER_FORMATS):
        return None
    is_reversed = ("content-hidden" in node.attributes.classes) != ("unless-format" in values)
    return (form in _PAPER_FORMATS) != is_reversed
