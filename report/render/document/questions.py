"""Questions and their parts, with their points and the total."""

import re
from collections.abc import Iterator
from decimal import Decimal

from report.render.document.divisions import Titled
from report.render.document.labels import Labels
from report.render.document.outline import letter
from report.render.language.language import Language
from report.render.language.values import Exact
from report.render.source.nodes import Node

_POINTS = re.compile(r"\d{1,4}([.,]\d{1,2})?")


def number_questions(root: Node, labels: Labels, language: Language) -> None:
    """A question within a question is one of its parts, and so is one under a heading's points."""
    for question in _outermost(root):
        _number(question, labels)
    total = _add_up(_scored(root), language)
    for node in root.walk("total"):
        node.kind, node.content = "text", _worded(total, language)


def _is_question(node: Node) -> bool:
    return node.kind == "titled" and node.meta["kind"] == "question"


def _outermost(node: Node) -> Iterator[Node]:
    for child in node.children:
        yield from [child] if _is_question(child) else _outermost(child)


def _number(node: Node, labels: Labels, whole: str = "", part: str = "") -> None:
    label = node.meta["label"] = labels.next("question", node.attributes.id, whole + part)
    if node.attributes.id:
        labels.give(node.attributes.id, label, node.place)
    node.meta["frame"] = Titled(
        "question part" if part else "question", part or label.text, label.anchor
    )
    for count, inner in enumerate(_outermost(node), 1):
        _number(inner, labels, label.number, f"({count if part else letter(count)})")


Scored = list[tuple[Node, "Scored"]]


def _scored(parent: Node) -> Scored:
    """The headings and questions in this node, each with those that lie under it."""
    top: Scored = []
    sections: list[tuple[str, Scored]] = []
    for node in _headings_and_questions(parent):
        if node.kind == "heading":
            sections = [(tag, under) for tag, under in sections if tag < node.tag]
        within = [] if node.kind == "heading" else _scored(node)
        (sections[-1][1] if sections else top).append((node, within))
        if node.kind == "heading":
            sections.append((node.tag, within))
    return top


def _headings_and_questions(node: Node) -> Iterator[Node]:
    for child in node.children:
        is_one = child.kind == "heading" or _is_question(child)
        yield from [child] if is_one else _headings_and_questions(child)


def _add_up(scored: Scored, language: Language) -> Decimal:
    total = Decimal()
    for node, parts in scored:
        stated, of_parts = _stated(node), _add_up(parts, language)
        if stated is not None and of_parts and stated != of_parts:
            raise node.place.error(f"This has points={stated}, but its parts add up to {of_parts}.")
        points = of_parts if stated is None else stated
        if stated is not None or (points and _is_question(node)):
            node.meta["points"] = _worded(points, language)
        total += points
    return total


def _stated(node: Node) -> Decimal | None:
    if "points" not in node.attributes.values:
        return None
    text = node.attributes.text("points")
    if not _POINTS.fullmatch(text):
        raise node.place.error(f'points must be a number such as 5 or 2.5, and not "{text}".')
    return Decimal(text.replace(",", "."))


def _worded(points: Decimal, language: Language) -> str:
    count = int(points) if points == int(points) else Exact(points)
    return language.label("{count} points", count=count)
