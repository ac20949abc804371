"""A finished tree as HTML, for the screen or for paper, and as plain text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup, escape

from report.render.document import equations
from report.render.document.outline import Heading
from report.render.exhibits.frames import Frames
from report.render.exhibits.listings import highlight
from report.render.exhibits.tables import Column
from report.render.source.nodes import Node
from report.render.source.phrase import Phrase

_BLOCKS = {"p", "div", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "hr"}
_RUN_TOGETHER = {"text", "inline", "group", "link", "em", "strong", "s", "u", "sup", "sub", "span"}
_RUN_TOGETHER |= {"formula", "code_inline", "note_mark", "html_inline", "end_tag"}


@dataclass(frozen=True)
class Writer:
    """`parts` holds the macros of layout/parts.html."""

    parts: Any
    frames: Frames
    language: str
    on_paper: bool = False
    has_links: bool = True

    def phrase(self, node: Node | None) -> Phrase:
        nodes = node.children if node else []
        unlinked = replace(self, has_links=False).html(nodes)
        return Phrase(self.html(nodes), unlinked, self.spoken(*nodes), self.readable(*nodes))

    def heading(self, node: Node) -> Heading:
        label, points = node.meta["label"], node.meta.get("points", "")
        return Heading(node.meta["level"], label.number, self.phrase(node), label.anchor, points)

    def html(self, nodes: Iterable[Node]) -> Markup:
        return Markup("".join(map(self._html, nodes)))

    def spoken(self, *nodes: Node) -> str:
        return " ".join("".join(_text(node, self.language) for node in nodes).split())

    def readable(self, *nodes: Node) -> str:
        return " ".join("".join(_text(node, None) for node in nodes).split())

    def _html(self, node: Node) -> str:
        if not self.has_links and _leads_elsewhere(node):
            return self.html(node.children) if node.kind == "link" else ""
        match node.kind:
            case "text":
                return escape(node.content)
            case "softbreak":
                return "\n"
            case "hardbreak" | "hr":
                return f"<{node.tag or 'br'}>\n"
            case "code_inline":
                return f"<code>{escape(node.content)}</code>"
            case "fence":
                return highlight(node.content, node.meta["language"])
            case "html_code":
                return node.content
            case "image" | "tag" if node.tag == "img":
                return _opening("img", node.attrs | {"alt": self._description(node)})
            case "tag":
                return _opening(node.tag, node.attrs, node.meta["is_closed"])
            case "end_tag":
                return f"</{node.tag}>"
            case "ready":
                return str(node.meta["paper" if self.on_paper else "screen"])
            case "formula":
                return self._formula(node)
            case "table" | "captioned" | "exhibit":
                return self._exhibit(node)
        return self._part(node) or self._element(node)

    def _part(self, node: Node) -> Any:
        """What layout/parts.html sets."""
        match node.kind:
            case "heading":
                return self.parts.heading(self.heading(node), self.on_paper)
            case "titled":
                return self._titled(node)
            case "note_mark":
                return self.parts.note_mark(node.meta["number"], node.meta["is_first"])
            case "notes" if node.children:
                return self.parts.notes([self.html(note.children) for note in node.children])
            case "room" if int(node.content):
                return self.parts.room(int(node.content))
            case "page_break":
                return self.parts.page_break()
        return None

    def _element(self, node: Node) -> str:
        if node.meta.get("only_on_paper") not in (None, self.on_paper):
            return ""
        inner = self.html(node.children)
        if not node.tag:
            return inner
        end = "\n" if node.tag in _BLOCKS else ""
        return f"{_opening(node.tag, node.attrs)}{inner}</{node.tag}>{end}"

    def _titled(self, node: Node) -> Any:
        """The first paragraph is handed over apart, so that it can run on from the title."""
        title, *body = node.children
        first = body.pop(0).children if body and body[0].kind == "paragraph" else []
        points = node.meta.get("points", "")
        return self.parts.titled(
            node.meta["frame"], self.phrase(title), points, self.html(first), self.html(body)
        )

    def _formula(self, node: Node) -> str:
        if not node.meta["is_display"]:
            return "".join(node.meta["images"])
        lines = zip(node.meta["images"], node.meta["numbers"], strict=True)
        return str(self.parts.equation(list(lines), node.meta.get("is_block", False)))

    def _exhibit(self, node: Node) -> Markup:
        label = node.meta.get("label")
        if node.kind == "table":
            return self.frames.table(self._columns(node), None, None, self.on_paper)
        if node.kind == "exhibit":
            phrases = {text: self.phrase(parsed) for text, parsed in node.meta["texts"].items()}
            return self.frames.exhibit(
                node.meta["exhibit"], label, phrases.__getitem__, self.on_paper
            )
        shown, caption = node.children[0], self.phrase(node.children[1])
        if shown.kind == "table":
            return self.frames.table(self._columns(shown), label, caption, self.on_paper)
        return self.frames.picture(self.html([shown]), label, caption)

    def _columns(self, table: Node) -> list[Column]:
        heads, *rows = (row.children for row in table.walk("tr"))
        return [
            Column(
                self.html(head.children),
                [self.html(row[at].children) for row in rows],
                head.attrs.get("style", "left").removeprefix("text-align:"),
            )
            for at, head in enumerate(heads)
        ]

    def _description(self, image: Node) -> str:
        """A PDF must describe each image, so its file's name is the last resort."""
        given = image.attributes.text("fig-alt") or image.attrs.get("alt", "").strip()
        caption, address = image.meta.get("caption", image), image.attrs.get("src", "")
        file = "image" if address.startswith("data:") else unquote(address).rpartition("/")[2]
        return given or self.spoken(*caption.children) or file


def _leads_elsewhere(node: Node) -> bool:
    return node.kind in ("link", "note_mark", "image") or node.tag in ("a", "img")


def _opening(tag: str, attrs: Mapping[str, str], is_closed: bool = False) -> str:
    written = "".join(f' {escape(key)}="{escape(value)}"' for key, value in attrs.items())
    return f"<{tag}{written}{'/' if is_closed else ''}>"


def _text(node: Node, spoken_in: str | None) -> str:
    if node.kind == "formula":
        text = equations.in_words(node, spoken_in)
        return f" {text} " if node.meta["is_display"] else text
    own = node.content if node.kind in ("text", "code_inline", "fence", "ready") else ""
    text = own + "".join(_text(child, spoken_in) for child in node.children)
    if node.kind == "exhibit":
        text += node.meta["exhibit"].searchable
    if node.kind == "titled":
        text = f"{node.meta['frame'].heading} {text}"
    elif node.kind in ("exhibit", "captioned") and "label" in node.meta:
        text = f"{node.meta['label'].text} {text}"
    is_run_in = node.kind in _RUN_TOGETHER or (node.kind == "tag" and node.tag in ("a", "b", "i"))
    return text if is_run_in else f" {text} "
