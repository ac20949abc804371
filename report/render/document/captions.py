"""Figures, tables and listings in the text: their captions parsed, and their numbers given."""

import re
from collections.abc import Sequence

from report.render.document.labels import PREFIXES, Label, Labels, split_prefix
from report.render.document.outline import letter
from report.render.exhibits.contents import Exhibit
from report.render.source.attributes import Attributes, split_attributes
from report.render.source.markdown import Parser
from report.render.source.nodes import Node

_LENGTH = re.compile(r"(?P<number>\d{1,4}(\.\d+)?|\.\d+) ?(?P<unit>%|px|mm|cm|in|pt|em|rem|)")
_CAPTION_SIGN = re.compile(r"(?:[Tt]able)?: +")
_FILE_NAME = re.compile(r"\S+\.(png|jpe?g|gif|svg|webp)", re.IGNORECASE)
_EXHIBITS = ("figure", "table", "listing")
_KIND_SHOWN = {"image": "figure", "fence": "listing"}


def attach_captions(root: Node, exhibits: Sequence[Exhibit], parser: Parser) -> None:
    """A `captioned` node has two children: what is shown, and its caption."""
    for node in root.walk():
        if node.kind == "exhibit":
            exhibit = node.meta["exhibit"] = exhibits[int(node.content)]
            node.meta["texts"] = {text: parser.phrase(text, node.place) for text in exhibit.texts}
            node.children = list(node.meta["texts"].values())
        elif node.kind == "image":
            _size(node)
        elif node.kind == "paragraph" and (images := _figures_in(node)):
            node.become("group", map(_as_figure, images))
        elif node.kind == "fence":
            _caption_code(node, parser)
        elif node.kind == "division" and _kind_named(node.attributes) in _EXHIBITS:
            _caption_from_last_paragraph(node)
        _join_table_captions(node, parser)


def number_exhibits(root: Node, labels: Labels) -> None:
    for node in root.walk("exhibit", "captioned"):
        if node.kind == "exhibit":
            exhibit = node.meta["exhibit"]
            node.meta["label"] = labels.next(exhibit.kind, exhibit.key)
            labels.imply(exhibit.key, node.meta["label"])
        elif _is_numbered(node):
            kind = _kind_named(node.attributes) or _KIND_SHOWN.get(node.children[0].kind, "table")
            _give(node, labels.next(kind, node.attributes.id), labels)
            _letter_panels(node, labels)


def _is_numbered(captioned: Node) -> bool:
    """As in Quarto, a picture or code has a number only if it has a name."""
    shown, caption = captioned.children
    is_named = captioned.attributes.id or any(caption.walk("label"))
    return bool(is_named) or shown.kind not in _KIND_SHOWN


def _give(node: Node, label: Label, labels: Labels) -> None:
    node.meta["label"] = label
    if node.attributes.id:
        labels.give(node.attributes.id, label, node.place)


def _letter_panels(whole: Node, labels: Labels) -> None:
    """Figures within a figure share its number, as 1(a) and 1(b)."""
    outer = whole.meta["label"]
    for count, panel in enumerate([*whole.children[0].walk("captioned")], 1):
        mark, (shown, caption) = f"({letter(count)})", panel.children
        anchor = labels.anchor(f"{outer.anchor}:{letter(count)}", "panel")
        _give(panel, Label(outer.text + mark, anchor, outer.number + mark), labels)
        words = [panel.text(f"{mark} "), caption]
        below = Node("element", panel.place, "", words, "div", {"class": "caption one-line"})
        panel.become("element", [shown, below], "div", **{"class": "panel", "id": anchor})


def _kind_named(attributes: Attributes) -> str:
    return PREFIXES.get(split_prefix(attributes.id)[0], "")


def _figures_in(paragraph: Node) -> list[Node]:
    """The images of a paragraph that holds nothing else: one with a caption, or named figures."""
    parts = [part for inline in paragraph.children for part in inline.children]
    shown = [part for part in parts if not part.is_blank]
    if len(shown) == 1 and shown[0].kind == "image" and _has_caption(shown[0]):
        return shown
    are_figures = (p.kind == "image" and _kind_named(p.attributes) == "figure" for p in shown)
    return shown if all(are_figures) else []


def _has_caption(image: Node) -> bool:
    """Jupyter shows none, so in a notebook it takes Quarto's braces too. A file's name is none."""
    is_jupyters = image.place.is_cell and image.attributes == Attributes()
    return bool(image.children) and not is_jupyters and not _FILE_NAME.fullmatch(image.content)


def _caption_code(fence: Node, parser: Parser) -> None:
    values = fence.attributes.values
    text = ": ".join(values[key] for key in ("lst-cap", "filename") if key in values)
    if text or _kind_named(fence.attributes):
        code = Node("fence", fence.place, fence.content, meta=dict(fence.meta))
        fence.become("captioned", [code, parser.phrase(text, fence.place)])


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
        elif not (table and _take_caption_signs(node)):
            continue
        if table:
            shown = Node("table", table.place, children=table.children)
            table.become("captioned", [shown, Node("group", node.place, children=node.children)])
            table.attributes = node.attributes
            node.become("group")


def _take_caption_signs(paragraph: Node) -> bool:
    """Take off the colon at its start and the name at its end, if it is a caption."""
    texts = list(paragraph.walk("text"))
    if not texts or not (sign := _CAPTION_SIGN.match(texts[0].content)):
        return False
    texts[0].content = texts[0].content[sign.end() :]
    texts[-1].content, paragraph.attributes = split_attributes(texts[-1].content)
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
