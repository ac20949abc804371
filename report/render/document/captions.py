"""Figures, tables and listings in the text: their captions parsed, and their numbers given."""

import re
from collections.abc import Sequence

from report.render.document.labels import PREFIXES, Labels, split_prefix
from report.render.exhibits.contents import Exhibit
from report.render.source.attributes import Attributes, split_attributes
from report.render.source.markdown import Parser
from report.render.source.nodes import Node

_LENGTH = re.compile(r"(?P<number>\d{1,4}(\.\d+)?|\.\d+) ?(?P<unit>%|px|mm|cm|in|pt|em|rem|)")


def attach_captions(root: Node, exhibits: Sequence[Exhibit], parser: Parser) -> None:
    """A `captioned` node has two children: what is shown, and its caption."""
    for node in root.walk():
        if node.kind == "exhibit":
            exhibit = node.meta["exhibit"] = exhibits[int(node.content)]
            node.meta["texts"] = {text: parser.phrase(text, node.place) for text in exhibit.texts}
            node.children = list(node.meta["texts"].values())
        elif node.kind == "image":
            _size(node)
        elif node.kind == "paragraph" and (images := _named_images(node)):
            node.become("group", map(_as_figure, images))
        elif node.kind == "division" and _kind_named(node.attributes) in ("figure", "table"):
            _caption_from_last_paragraph(node)
        _join_table_captions(node, parser)


def number_exhibits(root: Node, labels: Labels) -> None:
    for node in root.walk("exhibit", "captioned"):
        if node.kind == "exhibit":
            exhibit = node.meta["exhibit"]
            node.meta["label"] = labels.next(exhibit.kind, exhibit.key)
            labels.imply(exhibit.key, node.meta["label"])
        else:
            name = node.attributes.id
            node.meta["label"] = labels.next(_kind_named(node.attributes) or "table", name)
            if name:
                labels.give(name, node.meta["label"], node.place)


def _kind_named(attributes: Attributes) -> str:
    return PREFIXES.get(split_prefix(attributes.id)[0], "")


def _named_images(paragraph: Node) -> list[Node]:
    """The images of a paragraph that holds nothing else, if each is named as a figure."""
    parts = [part for inline in paragraph.children for part in inline.children]
    shown = [part for part in parts if not part.is_blank]
    are_figures = (p.kind == "image" and _kind_named(p.attributes) == "figure" for p in shown)
    return shown if all(are_figures) else []


def _as_figure(image: Node) -> Node:
    caption = Node("group", image.place, children=image.children)
    figure = Node("captioned", image.place, children=[image, caption], attributes=image.attributes)
    image.children, image.meta["caption"] = [], caption
    image.attributes = Attributes("", image.attributes.classes, image.attributes.values)
    return figure


def _caption_from_last_paragraph(node: Node) -> None:
    has_caption = len(node.children) > 1 and node.children[-1].kind == "paragraph"
    caption = Node(
        "group", node.place, children=node.children.pop().children if has_caption else []
    )
    layout = Attributes("", node.attributes.classes, node.attributes.values)
    content = Node("division", node.place, children=node.children, attributes=layout)
    node.become("captioned", [content, caption])


def _join_table_captions(parent: Node, parser: Parser) -> None:
    """Pandoc's `: Caption {#tbl-name}`, under a table or above it. The name may be left out."""
    siblings = parent.children
    for at, node in enumerate(siblings):
        if node.kind not in ("table_caption", "paragraph"):
            continue
        beside = siblings[max(at - 1, 0) : at + 2]
        table = next((other for other in beside if other.kind == "table"), None)
        if node.kind == "table_caption":
            text, node.attributes = split_attributes(node.meta["caption"])
            node.become("paragraph", [parser.phrase(text, node.place)], "p")
            if not table:
                node.place.object_to("This caption has no table beside it.")
        elif not (table and _take_colon(node)):
            continue
        if table:
            shown = Node("table", table.place, children=table.children)
            table.become("captioned", [shown, Node("group", node.place, children=node.children)])
            table.attributes = node.attributes
            node.become("group")


def _take_colon(paragraph: Node) -> bool:
    first = next(paragraph.walk("text"), None)
    if not first or not first.content.startswith(": "):
        return False
    first.content = first.content.removeprefix(": ")
    return True


def _size(image: Node) -> None:
    styles = []
    for side in ("width", "height"):
        if not (text := image.attributes.text(side)):
            continue
        share = re.fullmatch(r"(\d?\.\d+|1|)\\(?:text|line|column)width", text)
        if share:
            styles.append(f"{side}:{float(share[1] or 1):.0%}")
        elif length := _LENGTH.fullmatch(text):
            styles.append(f"{side}:{length['number']}{length['unit'] or 'px'}")
        elif text != "auto":
            image.place.object_to(f'The {side} "{text}" is no length such as 50%, 8cm or 300px.')
    if styles:
        image.attrs["style"] = ";".join(styles)
