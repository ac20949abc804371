"""Markdown as reports write it, turned into HTML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.common.normalize_url import normalizeLink
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.footnote import footnote_plugin

from report.render.exhibits.listings import highlight
from report.render.exhibits.tables import Column
from report.render.maths import formulas as maths
from report.render.source.literal import as_html, as_text

_NUMBERS_ITSELF = re.compile(r"(?i)(task|question|problem|exercise|part) +(\d|\w\b)|\d+[.)]? ")
_NEVER_NUMBERED = re.compile(r"(?i)(references|bibliography|appendix\b.*)$")


@dataclass(frozen=True)
class Heading:
    level: int
    number: str
    html: Markup
    anchor: str

    @property
    def unlinked(self) -> Markup:
        return without_links(self.html)


@dataclass
class Parsed:
    """HTML with a mark in place of each table and numbered equation, and what was taken out."""

    html: str = ""
    title: Markup | None = None
    headings: list[Heading] = field(default_factory=list)
    tables: list[list[Column]] = field(default_factory=list)


class _Markdown(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return normalizeLink(as_text(url))


def _image(renderer: Any, tokens: Sequence[Token], at: int, *context: Any) -> str:
    image = tokens[at]
    name = unquote(str(image.attrs["src"]))[-100:].rpartition("/")[2]
    image.children = image.children or [Token("text", "", 0, content=name)]
    return str(renderer.image(tokens, at, *context))


def _fence(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    language = tokens[at].info.strip().partition(" ")[0] or "text"
    return str(highlight(as_text(tokens[at].content), language))


# Without indented code blocks, Jinja's loops and conditions can be indented freely.
_MARKDOWN = (
    _Markdown("commonmark", {"typographer": True, "xhtmlOut": False})
    .enable(["table", "strikethrough", "smartquotes"])
    .disable("code")
    .use(footnote_plugin, inline=False)
    .use(maths.plugin)
)
_MARKDOWN.add_render_rule("image", _image)
_MARKDOWN.add_render_rule("fence", _fence)


def inline(markdown: str) -> Markup:
    return Markup(as_html(_MARKDOWN.renderInline(markdown)))


def without_links(html: str) -> Markup:
    return Markup(re.sub(r'<sup class="footnote-ref">.*?</sup>|</?a\b[^>]*>', "", html))


def spoken(html: str) -> str:
    """Plain text, with each formula in words."""
    return Markup(re.sub(r'<img class="maths" alt="([^"]*)"[^>]*>', r"\1", html)).striptags()


def parse(markdown: str) -> Parsed:
    parsed, state = Parsed(), dict[str, Any]()
    tokens = _MARKDOWN.parse(markdown, state)

    def rendered(token: Token) -> Markup:
        html = _MARKDOWN.renderer.render([token], _MARKDOWN.options, state)
        return Markup(as_html(html))

    starts = [at for at, token in enumerate(tokens) if token.type == "heading_open"]
    firsts = [at for at in starts if tokens[at].tag == "h1"]
    if firsts and firsts == starts[:1]:
        parsed.title = rendered(tokens[starts[0] + 1])
        for token in tokens[starts[0] : starts.pop(0) + 3]:
            token.hidden, token.children = True, []
    levels = [int(tokens[at].tag[1]) for at in starts]
    parsed.headings = _outline(levels, [rendered(tokens[at + 1]) for at in starts])
    for index, at in enumerate(starts):
        _replace(tokens, at, at + 3, f"<!--heading {index}-->")

    opened = 0
    for at, token in enumerate(tokens):
        if token.type == "table_open":
            opened = at
        elif token.type == "table_close":
            parsed.tables.append(_columns(tokens[opened:at], rendered))
            _replace(tokens, opened, at + 1, f"<!--table {len(parsed.tables) - 1}-->")
    parsed.html = as_html(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, state))
    return parsed


def _replace(tokens: list[Token], start: int, end: int, mark: str) -> None:
    """Keeps the list's length, so that other positions in it stay right."""
    contents = [f"{mark}\n"] + [""] * (end - start - 1)
    tokens[start:end] = [Token("html_block", "", 0, content=content) for content in contents]


def _columns(tokens: list[Token], rendered: Any) -> list[Column]:
    styles = [str(token.attrs.get("style", ":left")) for token in tokens if token.type == "th_open"]
    cells = [rendered(token) for token in tokens if token.type == "inline"]
    return [
        Column(cells[at], cells[at + len(styles) :: len(styles)], style.partition(":")[2])
        for at, style in enumerate(styles)
    ]


def _outline(levels: list[int], titles: list[Markup]) -> list[Heading]:
    """Headings that start at level 2 and skip none, numbered unless the author numbers them."""
    texts = [spoken(without_links(title)) for title in titles]
    is_numbered = not any(map(_NUMBERS_ITSELF.match, texts))
    headings: list[Heading] = []
    above: list[int] = []
    counts, anchors, counting = [0, 0], set(), False
    for level, title, text in zip(levels, titles, texts, strict=True):
        above = [*(outer for outer in above if outer < level), level]
        depth = len(above)
        if depth == 1:
            counting = is_numbered and not _NEVER_NUMBERED.match(text)
        if counting and depth <= 2:
            counts = [counts[0] + 1, 0] if depth == 1 else [counts[0], counts[1] + 1]
        number = ".".join(map(str, counts[:depth])) if counting and depth <= 2 else ""
        anchor = "-".join(re.findall(r"\w+", text.lower())) or "section"
        anchor += f"-{len(headings)}" if anchor in anchors else ""
        anchors.add(anchor)
        headings.append(Heading(min(depth + 1, 6), number, title, anchor))
    return headings
