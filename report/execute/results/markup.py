"""Another library's HTML, read into a layout: blocks of safe text, and tables as columns."""

import base64
import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, tostring

import nh3
import tinycss2
import tinyhtml5

from report.results import Json

_SVG = "{http://www.w3.org/2000/svg}svg"
_ACTIVE = frozenset("audio button canvas embed iframe input object script select video".split())
_FETCHES = re.compile(
    r"""(?ix) (?: <(?:img|script|iframe|video|audio|source|embed)\b[^<>]*?\ssrc
               | <link\b[^<>]*?\shref )
    \s*=\s* ["']?+ (?!data:|about:) ([^\s"'<>]+)"""
)
# What marks a value out. Fonts, rules and spacing are the report's own.
_EMPHASIS = set("background background-color color font-style font-weight text-decoration".split())
# Also for the bars and boxes that are drawn inside a cell.
_SHAPES = {"width", "height", "display", "vertical-align", "border-radius", "white-space"}
_NUMBER_LIKE = re.compile(r"[(\[<>~]? ?[-+−]?[$€£¥]?\.?\d[\d.,' ]*(e[-+]?\d+)?\s?[%KMB€]?[)\]*]*")
_GAPS = {"", "...", "…", "—", "-", "nan", "NaN", "None", "null", "<NA>", "inf", "-inf"}
_LEADING_BREAKS = re.compile(r"^(<br>\s*)+")
_MAX_SPAN = 1_000


@dataclass(frozen=True)
class _Cell:
    html: str = ""
    style: str = ""
    is_head: bool = False


def fetched_by(source: str) -> str | None:
    """The first address that a browser would load for it, also within a frame."""
    found = _FETCHES.search(source) or (
        "srcdoc" in source and _FETCHES.search(html.unescape(source))
    )
    return found[1] if found else None


def parse(source: str) -> Element:
    root: Element = tinyhtml5.parse(source, namespace_html_elements=False)
    return root


def is_active(root: Element) -> bool:
    """Whether it needs a browser, because it has scripts or controls."""
    return any(element.tag in _ACTIVE for element in root.iter())


def read_layout(root: Element) -> list[Json]:
    """Each block has either `html` or `columns`."""
    _apply_rules_for_ids(root)
    for drawing in list(root.iter(_SVG)):
        _turn_into_image(drawing)
    for image in root.iter("img"):  # an accessible PDF needs words for each
        image.set("alt", image.get("alt") or "Image")
    return [block for block in _blocks(root.find("body")) if any(block.values())]


def text_of(markup: str) -> str:
    bare = nh3.clean(markup.replace("<br>", " "), tags=set()) if "<" in markup else markup
    return " ".join(html.unescape(bare).split())


def _blocks(parent: Element | None) -> Iterator[Json]:
    if parent is None:
        return
    run = html.escape(parent.text or "")
    for child in parent:
        if next(child.iter("table"), None) is None:
            run += tostring(child, "unicode", method="html")
            continue
        yield _text_block(run)
        yield from _table(child) if child.tag == "table" else _blocks(child)
        run = html.escape(child.tail or "")
    yield _text_block(run)


def _text_block(markup: str, role: str = "text") -> Json:
    safe = _LEADING_BREAKS.sub("", _safe(markup))
    return {"html": safe, "role": role} if text_of(safe) or "<img" in safe else {}


def _table(table: Element) -> Iterator[Json]:
    head, body, foot = (table.findall(f"{part}/tr") for part in ("thead", "tbody", "tfoot"))
    titles = table.findall("caption")
    while head and _is_a_title(head[0]):
        titles.append(head.pop(0)[0])
    notes = [row[0] for row in foot if len(row) == 1]
    body += [row for row in foot if len(row) != 1]
    yield from (_text_block(_inner(title), "title") for title in titles)
    for own_head, own_body in [(head, body)] if head else _sections(body):
        heads, rows = _grid(own_head, is_head=True), _grid(own_body, is_head=False)
        width = max(map(len, heads + rows), default=0)
        yield {"columns": [_column(_down(heads, at), _down(rows, at)) for at in range(width)]}
    yield from (_text_block(_inner(note), "note") for note in notes)


def _is_a_title(row: Element) -> bool:
    return [cell.tag for cell in row] == ["td"]


def _sections(rows: list[Element]) -> list[tuple[list[Element], list[Element]]]:
    """In a table with no marked head, each row of heads starts a table of its own."""
    sections: list[tuple[list[Element], list[Element]]] = []
    for row in rows:
        has_heads = sum(cell.tag == "th" for cell in row) > 1
        has_data = any(cell.tag == "td" and "".join(cell.itertext()).strip() for cell in row)
        is_head = has_heads and not has_data and all(cell.tag == "th" for cell in row[1:])
        if not sections or (is_head and sections[-1][1]):
            sections.append(([], []))
        sections[-1][0 if is_head else 1].append(row)
    return sections


def _grid(rows: list[Element], is_head: bool) -> list[list[_Cell]]:
    """A head repeats over the columns that it spans. Any other cell is followed by blanks."""
    grid: list[dict[int, _Cell]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for element in (child for child in row if child.tag in ("td", "th")):
            while left in grid[top]:
                left += 1
            cell = _Cell(_safe(_inner(element)), _emphasis(element), element.tag == "th")
            across = _span(element, "colspan")
            names_a_group = across > 1 and len(row) == 1 and not is_head
            if names_a_group:
                cell = replace(cell, style=f"font-weight:bold;{cell.style}")
            for line in grid[top : top + _span(element, "rowspan")]:
                filler = cell if is_head and line is grid[top] else _Cell()
                line.update(dict.fromkeys(range(left, left + across), filler))
            grid[top][left] = cell
    return [[line.get(at, _Cell()) for at in range(max(line, default=-1) + 1)] for line in grid]


def _span(cell: Element, side: str) -> int:
    text = cell.get(side, "").strip()
    return min(max(int(text), 1), _MAX_SPAN) if text.isdecimal() else 1


def _down(grid: list[list[_Cell]], at: int) -> list[_Cell]:
    return [row[at] if at < len(row) else _Cell() for row in grid]


def _column(heads: list[_Cell], cells: list[_Cell]) -> Json:
    texts = [text for cell in cells if (text := text_of(cell.html)) not in _GAPS]
    numbers = sum(bool(_NUMBER_LIKE.fullmatch(text)) for text in texts)
    is_stub = all(cell.is_head for cell in cells if cell.html)
    return {
        "heads": [head.html for head in heads if head.html],
        "cells": [cell.html for cell in cells],
        "styles": [cell.style for cell in cells],
        "is_numeric": not is_stub and 2 * numbers > len(texts),
    }


def _inner(element: Element) -> str:
    children = (tostring(child, "unicode", method="html") for child in element)
    return html.escape(element.text or "") + "".join(children)


def _safe(markup: str) -> str:
    cleaned = _CLEANER.clean(markup) if "<" in markup else markup
    return cleaned.replace("&nbsp;", "\xa0").strip()


def _emphasis(cell: Element) -> str:
    style = cell.get("style")
    if not style:
        return ""
    kept = {
        rule.lower_name: tinycss2.serialize(rule.value).strip()
        for rule in tinycss2.parse_blocks_contents(style)
        if rule.type == "declaration" and rule.lower_name in _EMPHASIS
    }
    return ";".join(f"{name}:{value}" for name, value in kept.items() if value and _is_local(value))


def _is_local(style: str) -> bool:
    return not re.search(r"(?i)url\(|image-set\(|\\", style)


def _apply_rules_for_ids(root: Element) -> None:
    """That is how a Styler colours its cells."""
    by_id = {f"#{element.get('id')}": element for element in root.iter() if element.get("id")}
    for sheet in root.iter("style"):
        for rule in tinycss2.parse_stylesheet(sheet.text or ""):
            if rule.type != "qualified-rule":
                continue
            for selector in tinycss2.serialize(rule.prelude).split(","):
                if (element := by_id.get(selector.strip())) is not None:
                    own = element.get("style", "")
                    element.set("style", f"{own};{tinycss2.serialize(rule.content)}")


def _turn_into_image(drawing: Element) -> None:
    tail, drawing.tail = drawing.tail, None
    size = {
        name: drawing.attrib[name]
        for name in ("width", "height", "style")
        if name in drawing.attrib
    }
    content = base64.b64encode(tostring(drawing)).decode()
    words = drawing.get("aria-label", "")
    drawing.clear()
    drawing.tag, drawing.tail = "img", tail
    drawing.attrib = size | {"src": f"data:image/svg+xml;base64,{content}", "alt": words}


def _attribute(_tag: str, name: str, value: str) -> str | None:
    is_allowed = {
        "src": value.startswith("data:image/"),
        "href": value.startswith(("https://", "http://", "mailto:")),
        "style": _is_local(value),
    }
    return value if is_allowed.get(name, True) else None


_CLEANER = nh3.Cleaner(
    attributes={
        "*": {"style", "colspan", "rowspan"},
        "a": {"href"},
        "img": {"src", "alt", "width", "height"},
    },
    attribute_filter=_attribute,
    url_schemes={"https", "http", "mailto", "data"},
    filter_style_properties=_EMPHASIS | _SHAPES,
)
