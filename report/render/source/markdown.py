"""Markdown as reports and notebooks write it, and what its parser would lose without a word."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.normalize_url import normalizeLink, validateLink
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from report.render.source import blocks, inlines, scanning, tracing
from report.render.source.attributes import split_attributes
from report.render.source.literal import plain
from report.render.source.nodes import Node
from report.render.source.passages import Passage, Place
from report.render.source.tree import DEEPEST, as_tree

# The parser drops what lies deeper than its limit, so ours must be met first.
_PARSERS_DEEPEST = DEEPEST + 4
_INLINE_MARKUP = re.compile(r"\]\(|\*\*\w|`")
_VERBATIM = re.compile(r"<(?:pre|script|style|svg|textarea)\b", re.IGNORECASE)
_CODE = re.compile(r"<code\b[^<]*", re.IGNORECASE)
_DIVISION = re.compile(r"^[ \t]*:::+ *[\w{]", re.MULTILINE)


class Parser:
    """Parses the passages of one document, which share their link definitions."""

    def __init__(self) -> None:
        self._shared: dict[str, Any] = {}

    def blocks(self, passage: Passage) -> Node:
        passage = scanning.set_aside(passage)
        tokens = _dialect(passage.is_cell).parse(passage.text, self._shared)
        _check_rows(tokens, passage)
        _check_divisions(tokens, passage)
        return as_tree(tokens, passage)

    def phrase(self, markdown: str, place: Place) -> Node:
        """A caption, or another text that has no blocks."""
        passage = scanning.set_aside(Passage.at(tracing.untraced(str(markdown)), place))
        tokens = _dialect(passage.is_cell).parseInline(passage.text, self._shared)
        return as_tree(tokens, passage)


class _Markdown(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return normalizeLink(plain(url))

    def validateLink(self, url: str) -> bool:
        return url.startswith("data:image/") or validateLink(url)


@cache
def _dialect(is_jupyter: bool) -> MarkdownIt:
    options = {"typographer": True, "maxNesting": _PARSERS_DEEPEST}
    markdown = _Markdown("commonmark", options).enable(["table", "strikethrough", "smartquotes"])
    markdown.use(footnote_plugin, inline=False, move_to_end=False).disable("footnote_ref")
    markdown.use(deflist_plugin).use(blocks.plugin).use(inlines.plugin)
    markdown.core.ruler.after("block", "heading_attributes", _heading_attributes)
    if not is_jupyter:
        # Without indented code blocks, Jinja's loops and conditions can be indented freely.
        return markdown.disable("code").use(inlines.typography_plugin)
    from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

    markdown.core.ruler.after("block", "markdown_in_html", _markdown_in_html)
    return markdown.use(gfm_autolink_plugin)


def _markdown_in_html(state: StateCore) -> None:
    """Notebooks written for early Jupyter have links, images and emphasis within blocks of HTML."""
    for token in state.tokens:
        holds_prose = token.type == "html_block" and not _VERBATIM.search(token.content)
        if holds_prose and _INLINE_MARKUP.search(_CODE.sub("", token.content)):
            token.type, token.children = "inline", []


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
            if plain("".join(cells[width:])).strip():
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
