"""Changes to a page's tree that only WeasyPrint needs."""

import re
from xml.etree.ElementTree import Element

from report.render.pdf.files import BASE

_INLINE = {"a", "b", "i", "em", "strong", "code", "img", "span", "sub", "sup", "s"}
_LAST_SPACE = re.compile(r"(?<=\S)[ \n]+\Z")
_ASSETS = "../assets/"


def prepare(page: Element) -> None:
    _allow_breaks_before_markup(page)
    for tag, key in (("link", "href"), ("img", "src")):
        for element in page.iter(tag):
            if key in element.attrib:
                element.set(key, _fetched_from(element.attrib[key], is_image=tag == "img"))
    for item in list(page.iter("li")):
        _give_a_body(item)


def _allow_breaks_before_markup(parent: Element) -> None:
    """Where only such a space overflows its line, WeasyPrint would break after the first word."""
    before = None
    for child in parent:
        if child.tag in _INLINE:
            if before is None:
                parent.text = _breakable(parent.text)
            else:
                before.tail = _breakable(before.tail)
        if child.tag != "pre":
            _allow_breaks_before_markup(child)
        before = child


def _breakable(text: str | None) -> str | None:
    return text and _LAST_SPACE.sub(" \N{ZERO WIDTH SPACE}", text)


def _fetched_from(address: str, is_image: bool) -> str:
    """Only what is fetched gets a base, so that links to the report's files stay relative."""
    if address.startswith(("data:", BASE)):
        return address
    if _ASSETS in address:
        return f"{BASE}assets/{address.rpartition(_ASSETS)[2]}"
    return f"{BASE}report/{address}" if is_image else address


def _give_a_body(item: Element) -> None:
    """PDF/UA wants a list item's content in an LBody, which is how WeasyPrint tags a dd there."""
    body = Element("dd")
    body.text, body[:] = item.text, list(item)
    item.text, item[:] = None, [body]
