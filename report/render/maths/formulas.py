"""Formulas as images with spoken text, the same in the page and the PDF."""

import re
from collections.abc import Sequence
from functools import cache
from urllib.parse import quote

import mathra
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.dollarmath.index import math_block_dollar

from report.render.source.literal import as_tex
from report.render.source.templates import mistake

_BLOCK = math_block_dollar(allow_blank_lines=False)
_SHAPE = re.compile(
    r'viewBox="(?P<box>[^"]*)" width="(?P<width>[\d.]+)em" height="(?P<height>[\d.]+)em"'
    r'(?: style="vertical-align: (?P<lift>[-\d.]+)em)?'
)
_FOR_OTHER_USES = re.compile(r"<(title|metadata|style|text)\b.*?</\1>", re.DOTALL)


def plugin(markdown: MarkdownIt) -> None:
    markdown.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    markdown.block.ruler.at("math_block", _block, {"alt": ["paragraph"]})
    for kind in ("math_inline", "math_inline_double", "math_block", "math_block_label"):
        markdown.add_render_rule(kind, _render)


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The plugin's rule, but able to end a paragraph, and refusing a formula left open."""
    line, count = state.line, len(state.tokens)
    is_found = _BLOCK(state, start, end, silent)
    if silent:
        state.line, state.tokens[count:] = line, []
    elif not is_found:
        text = state.getLines(start, min(start + 2, end), 0, False).strip()
        if text.startswith("$$") and text.count("$") == 2:
            raise mistake(text, "Bad formula: $$ is not closed before the next empty line.")
    return is_found


def _render(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    token = tokens[at]
    image = formula(token.content, display=token.type != "math_inline")
    if not token.block:
        is_display = token.type == "math_inline_double"
        return f'<span class="equation">{image}</span>' if is_display else str(image)
    number = f'<labpress-equation name="{escape(token.info)}">' if token.info else ""
    return f'<div class="equation">{image}{number}</div>\n'


@cache
def formula(tex: str, display: bool) -> Markup:
    try:
        drawn = mathra.render(as_tex(tex), display=display, strict=True)
    except (ValueError, RecursionError) as error:
        written = tex.strip() if display else f"${tex}$"
        raise mistake(written, f"Bad formula {as_tex(written)[:80]!r}: {error}") from None
    opening, _, content = drawn["svg"].partition(">")
    shape = _SHAPE.search(opening)
    assert shape, opening
    content = re.sub(r"mathra-\w+-", "", _FOR_OTHER_USES.sub("", content))
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{shape["box"]}">{content}'
    # With the width alone fixed, a formula that is too wide shrinks in proportion.
    style = f"width:{shape['width']}em;vertical-align:{shape['lift'] or 0}em"
    return Markup('<img class="maths" alt="{}" style="{}" src="data:image/svg+xml,{}">').format(
        drawn["speech"] or tex, style, Markup(quote(svg, safe=" /=:,"))
    )
