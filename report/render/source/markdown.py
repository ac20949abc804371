"""Markdown as reports and notebooks write it, parsed into a tree."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.normalize_url import normalizeLink, validateLink
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from report.render.source import blocks, inlines, marks, raw, scanning, tracing
from report.render.source.attributes import Attributes, split_attributes
from report.render.source.literal import as_text
from report.render.source.nodes import Node
from report.render.source.passages import Passage, Place

DEEPEST = 60
"""Levels of lists, quotes and emphasis within each other. A list takes two."""

_DIVISION = re.compile(r"^[ \t]*:::+ *[\w{]", re.MULTILINE)
_EXECUTABLE = re.compile(r"\{(?P<engine>[a-zA-Z]\w*)(?:[ ,].*)?\}")


class Parser:
    """Parses the passages of one document, which share their link definitions."""

    def __init__(self) -> None:
        self._shared: dict[str, Any] = {}

    def blocks(self, passage: Passage) -> Node:
        passage = scanning.set_aside(passage)
        tokens = _dialect(passage.is_cell).parse(passage.text, self._shared)
        _check_rows(tokens, passage)
        _check_divisions(tokens, passage)
        return self._finished(_tree(tokens, passage, 0), passage.places[0])

    def phrase(self, markdown: str, place: Place) -> Node:
        """A caption, or another text that has no blocks."""
        passage = scanning.set_aside(Passage.at(tracing.untraced(str(markdown)), place))
        tokens = _dialect(passage.is_cell).parseInline(passage.text, self._shared)
        return self._finished(_tree(tokens, passage, 0), place)

    def _finished(self, children: list[Node], place: Place) -> Node:
        root = Node("group", place, children=children)
        for node in root.walk("marked"):
            _read_mark(node)
        root.remove(lambda node: node.kind == "comment")
        raw.pair_tags(root)
        for node in root.walk():
            node.children = _divided(node.children)
        _check_depth(root)
        return root


class _Markdown(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return normalizeLink(_plain(url))

    def validateLink(self, url: str) -> bool:
        return url.startswith("data:image/") or validateLink(url)


@cache
def _dialect(is_jupyter: bool) -> MarkdownIt:
    # The parser drops what lies deeper than its limit, so ours is met first.
    options = {"typographer": True, "maxNesting": DEEPEST + 4}
    markdown = _Markdown("commonmark", options).enable(["table", "strikethrough", "smartquotes"])
    markdown.use(footnote_plugin, inline=False, move_to_end=False).disable("footnote_ref")
    markdown.use(blocks.plugin).use(inlines.plugin)
    markdown.core.ruler.after("block", "heading_attributes", _heading_attributes)
    if not is_jupyter:
        # Without indented code blocks, Jinja's loops and conditions can be indented freely.
        return markdown.disable("code")
    from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

    return markdown.use(gfm_autolink_plugin)


def _heading_attributes(state: StateCore) -> None:
    for token, text in zip(state.tokens, state.tokens[1:], strict=False):
        if token.type == "heading_open":
            text.content, token.meta["attributes"] = split_attributes(text.content)


def _check_rows(tokens: Sequence[Token], passage: Passage) -> None:
    """The parser would drop the cells that a row has beyond its table's head."""
    lines, width = passage.text.split("\n"), 0
    for token in tokens:
        width = 0 if token.type == "table_open" else width + (token.type == "th_open")
        if token.type == "tr_open" and token.map and width:
            cells = escapedSplit(lines[token.map[0]].lstrip(" \t>").removeprefix("|"))
            if _plain("".join(cells[width:])).strip():
                passage.place_of(token.map[0]).object_to(
                    f"This row has more cells than the {width} of the table's head. "
                    "Write a bar within a cell as \\|."
                )


def _check_divisions(tokens: Sequence[Token], passage: Passage) -> None:
    """A ::: that is taken for text would show what it was to hide, such as a solution."""
    for token in tokens:
        is_text = token.type in ("inline", "html_block") and not token.content.startswith("<pre")
        if is_text and token.map and (found := _DIVISION.search(token.content)):
            passage.place_of(token.map[0] + token.content.count("\n", 0, found.start())).object_to(
                "This ::: opens no block here. Put an empty line before it."
            )


def _tree(tokens: Sequence[Token], passage: Passage, line: int) -> list[Node]:
    top: list[Node] = []
    levels = [top]
    for token in tokens:
        line = token.map[0] if token.map else line
        if token.nesting < 0:
            levels.pop()
            continue
        node = _node(token, passage, line)
        levels[-1].append(node)
        if token.nesting > 0:
            levels.append(node.children)
        line += token.type.endswith("break") + token.content.count("\n") * (not token.block)
    return top


def _node(token: Token, passage: Passage, line: int) -> Node:
    node = Node(token.type.removesuffix("_open"), passage.place_of(line), meta=dict(token.meta))
    node.attributes = node.meta.pop("attributes", node.attributes)
    node.attrs = {key: _plain(str(value)) for key, value in token.attrs.items()}
    node.tag = "" if token.hidden else token.tag
    node.children = _tree(token.children or [], passage, line)
    match node.kind:
        case "html_block" | "html_inline":
            node.children = raw.read_html(token.content, lambda at: passage.place_of(line + at))
        case "code_inline" | "code_block" | "fence":
            node.content = as_text(marks.as_written(token.content, with_comments=True))
            if node.kind != "code_inline":
                _read_fence(node, _plain(token.info).strip(), passage, line)
        case "marked":
            node.content, node.meta["is_block"] = token.content, token.block
        case "division_start":
            node.attributes = blocks.division_attributes(node.meta["kind"], node.meta["rest"])
            node.content = _plain(token.content)
        case "environment_start":
            title = {"title": node.meta["title"]} if node.meta["title"] else {}
            node.attributes = Attributes(node.meta["name"] or "", (node.meta["kind"],), title)
            node.kind, node.content = "division_start", _plain(token.content)
        case "span":
            node.attrs = {"id": node.attributes.id, "class": " ".join(node.attributes.classes)}
            node.attrs["style"] = node.attributes.text("style")
            node.attrs = {key: text for key, text in node.attrs.items() if text}
        case "inline":
            pass
        case "url":
            node.become("link", [node.text(token.content)], "a", href=normalizeLink(token.content))
        case "foreign_table":
            node.place.object_to("labpress cannot set this kind of table. Write | between cells.")
            node.become("paragraph", [node.text(token.content)], "p")
        case "foreign":
            node.place.object_to(
                f"labpress cannot set {_plain(node.meta['what'])} in text. Write it in Markdown, "
                "as a formula between dollars, or as code between backticks."
            )
            node.kind, node.content = "text", _plain(token.content)
        case _:
            node.content = _plain(token.content)
    return node


def _read_fence(node: Node, info: str, passage: Passage, line: int) -> None:
    node.kind, node.tag = "fence", ""
    is_raw_formula = info in ("{=tex}", "{=latex}") and scanning.is_environment(node.content)
    if info == "math" or is_raw_formula:
        node.kind, node.meta["is_block"] = "marked", True
        node.content = marks.mark("display", f"$${node.content}$$")
    elif info == "{=html}":
        node.kind = "html_block"
        node.children = raw.read_html(node.content, lambda at: passage.place_of(line + 1 + at))
    elif info.startswith("{=") or (_EXECUTABLE.fullmatch(info) and not passage.is_cell):
        node.place.object_to(
            f"labpress does not run a block marked {info}. Compute in the experiment and show its "
            "results here, or take the braces off to show the code."
        )
    node.meta["language"] = next(iter(re.findall(r"[\w+#-]+", info)), "text")


def _read_mark(node: Node) -> None:
    found = marks.MARK.fullmatch(node.content)
    assert found
    node.kind, node.content = marks.read(found)
    if node.kind in ("formula", "display"):
        formula = scanning.read_formula(marks.as_written(node.content))
        node.meta |= {"is_display": node.kind == "display", "name": as_text(formula.name)}
        node.kind, node.content = "formula", formula.tex
    elif node.kind == "reference":
        node.meta |= {"name": node.content, "form": ""}


def _divided(siblings: list[Node]) -> list[Node]:
    """Put what lies between the two edges of a division within it."""
    top: list[Node] = []
    opened: list[Node] = []
    for node in siblings:
        if node.kind == "division_end" and opened:
            opened.pop().kind = "division"
            continue
        if node.kind == "division_end":
            node.place.object_to(f"This {node.content} closes nothing.")
            node.become("paragraph", [node.text(node.content)], "p")
        (opened[-1].children if opened else top).append(node)
        if node.kind == "division_start":
            opened.append(node)
    for node in opened:
        node.place.object_to(f"{node.content} is never closed.")
        node.kind = "division"
    return top


def _check_depth(root: Node) -> None:
    level = [root]
    for _ in range(DEEPEST):
        level = [child for node in level for child in node.children]
    if level:
        raise level[0].place.error(f"The text is nested more than {DEEPEST} levels deep.")


def _plain(markdown: str) -> str:
    return as_text(marks.as_written(markdown))
