"""Formulas as images with spoken text, the same in the page and the PDF."""

import re
from functools import cache
from urllib.parse import quote

import mathra
from markupsafe import Markup

from report.render.literal import as_tex
from report.render.templates import mistake

_SHAPE = re.compile(
    r'viewBox="(?P<box>[^"]*)" width="(?P<width>[\d.]+)em" height="(?P<height>[\d.]+)em"'
    r'(?: style="vertical-align: (?P<lift>[-\d.]+)em)?'
)
_FOR_OTHER_USES = re.compile(r"<(title|metadata|style|text)\b.*?</\1>", re.DOTALL)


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
