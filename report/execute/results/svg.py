"""An SVG's size, and Matplotlib's SVG in the report's fonts and without what draws nothing."""

import io
import re
from xml.etree import ElementTree

# A browser keeps the page's fonts from an image, and Arial is the closest in width.
_FONTS = "font-family: 'Labpress Sans','Labpress Symbols',Arial,sans-serif"
_OUR_FAMILIES = re.compile(r"font-family: '(?:Fira Sans|DejaVu Sans)'[^;\"]*")
_NOT_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f]")
_GROUP = re.compile(r'<g(?: id="[^"]*")?( (?!id=)[^>]*)?(?<!/)>|</g>')
_IDLE = re.compile(r' transform="rotate\(-0 [^"]*"|<path d="[^"]*" style="fill: none"/>')
_STYLE = re.compile(r'(<(?:g|path|text|tspan|use) [^>]*?)style="([^"]*)"')
_DEFAULTS = '<style type="text/css">*{stroke-linejoin: round; stroke-linecap: butt}</style>'
_LENGTH = re.compile(r"(\d+\.?\d*)(px|pt|mm|cm|in|)")
PER_INCH = {"": 96, "px": 96, "pt": 72, "mm": 25.4, "cm": 2.54, "in": 1}


def size_in_inches(svg: str) -> dict[str, float]:
    """Empty for a picture that takes any size."""
    _, root = next(ElementTree.iterparse(io.StringIO(svg), ["start"]))
    lengths = {side: _LENGTH.fullmatch(root.get(side, "")) for side in ("width", "height")}
    size = {side: round(float(n[1]) / PER_INCH[n[2]], 2) for side, n in lengths.items() if n}
    return size if len(size) == len(lengths) else {}


def tidy(svg: str) -> str:
    """WeasyPrint's time goes with the number of elements and of CSS declarations."""
    svg = _NOT_XML.sub(" ", svg[svg.index("<svg") :])
    svg = svg.replace(_DEFAULTS, "").replace("<svg ", '<svg stroke-linejoin="round" ', 1)
    svg = _STYLE.sub(_as_attributes, _IDLE.sub("", _without_bare_groups(svg)))
    return re.sub(r"\n\s*(?=<)", "\n", svg)


def _without_bare_groups(svg: str) -> str:
    are_kept: list[bool] = []

    def tag(found: re.Match[str]) -> str:
        if found[0] == "</g>":
            return found[0] if are_kept.pop() else ""
        are_kept.append(bool(found[1]))
        return found[0] if found[1] else ""

    return _GROUP.sub(tag, svg)


def _as_attributes(found: re.Match[str]) -> str:
    style = _OUR_FAMILIES.sub(_FONTS, found[2])
    declarations = dict(re.findall(r"([\w-]+): ([^;]*)", style))
    if "white-space" in declarations or "&" in style:  # these have no form as attributes
        return f'{found[1]}style="{style}"'
    return found[1] + " ".join(f'{name}="{value}"' for name, value in declarations.items())
