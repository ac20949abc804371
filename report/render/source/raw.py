"""HTML that an author wrote, as nodes, so that its links are checked and its tags are paired."""

from collections import Counter
from collections.abc import Callable
from html.parser import HTMLParser

from markdown_it.common.html_blocks import block_names

from report.render.source import marks
from report.render.source.literal import as_html, as_text, plain
from report.render.source.nodes import Node
from report.render.source.passages import Place

_VOID = set("area br col embed hr img input link meta source track wbr".split())
_CLOSE_THEMSELVES = {"p", "li", "dt", "dd", "tr", "td", "th", "thead", "tbody", "option"}
_OF_A_WHOLE_PAGE = {"html", "head", "body"}
_INLINE = {"a", "b", "big", "code", "em", "font", "i", "mark", "s", "small", "span", "strong"}
_KNOWN = {*block_names, *_INLINE, "pre", "script", "style", "sub", "sup", "tt", "u"}
_UNREAD = ("script", "style")


def read_html(source: str, place_of: Callable[[int], Place]) -> list[Node]:
    """Nodes of the kinds `tag`, `end_tag`, `text`, `html_code` and `marked`."""
    reader = _Reader(place_of)
    try:
        reader.feed(source)
        reader.close()
    except AssertionError:  # how the parser refuses a declaration such as <![x
        return [Node("text", place_of(0), plain(source))]
    return reader.nodes


def pair_tags(passage: Node) -> None:
    """Drop stray end tags and close open ones, so that a passage cannot break the page."""
    opened: list[Node] = []
    counts = Counter[str]()
    unclosed = []
    for node in passage.walk("tag", "end_tag"):
        if node.tag in _OF_A_WHOLE_PAGE or (node.kind == "end_tag" and not counts[node.tag]):
            node.become("group")
        elif node.kind == "end_tag":
            while (last := opened.pop()).tag != node.tag:
                counts[last.tag] -= 1
                unclosed.append(last)
            counts[node.tag] -= 1
        elif node.tag not in _VOID and not node.meta["is_closed"]:
            opened.append(node)
            counts[node.tag] += 1
    for node in reversed(opened):
        if node.tag in _KNOWN - _CLOSE_THEMSELVES:
            passage.children.append(Node("end_tag", node.place, tag=node.tag))
    for node in opened + unclosed:
        if node.tag not in _KNOWN | _CLOSE_THEMSELVES:  # such as <name> or List<int>
            node.become("text")


class _Reader(HTMLParser):
    """Comments and declarations have no handler, so they are left out."""

    def __init__(self, place_of: Callable[[int], Place]) -> None:
        super().__init__()
        self.nodes: list[Node] = []
        self._place_of = place_of

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        node = self._add("tag", plain(self.get_starttag_text() or ""), tag)
        node.attrs = {key: plain(value or "") for key, value in attrs}
        node.meta["is_closed"] = False

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        if tag in _KNOWN - _VOID:
            self.handle_endtag(tag)
        else:
            self.nodes[-1].meta["is_closed"] = True

    def handle_endtag(self, tag: str) -> None:
        if tag == "br":
            self.handle_starttag(tag, [])
        else:
            self._add("end_tag", tag=tag)

    def handle_data(self, data: str) -> None:
        if self.cdata_elem in _UNREAD:
            self._add("html_code", as_html(marks.as_written(data)))
            return
        at = 0
        for found in marks.MARK.finditer(data):
            self._add("text", as_text(data[at : found.start()]))
            self._add("marked", found[0])
            at = found.end()
        self._add("text", as_text(data[at:]))

    def _add(self, kind: str, content: str = "", tag: str = "") -> Node:
        self.nodes.append(Node(kind, self._place_of(self.getpos()[0] - 1), content, tag=tag))
        return self.nodes[-1]
