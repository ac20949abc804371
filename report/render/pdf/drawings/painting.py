"""The part of SVG that matplotlib and formulas use, as PDF operators."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from report.render.pdf.drawings.geometry import (
    UnusualSvgError,
    colour,
    length,
    numbers,
    operation,
    outline,
    transform,
)
from report.render.pdf.drawings.lettering import Lettering

Style = dict[str, str]

_INHERITED = {
    "fill": "black",
    "fill-opacity": "1",
    "stroke": "none",
    "stroke-opacity": "1",
    "stroke-width": "1",
    "stroke-linecap": "butt",
    "stroke-linejoin": "miter",
    "stroke-miterlimit": "4",
    "stroke-dasharray": "none",
    "stroke-dashoffset": "0",
    "opacity": "1",
    "font-family": "",
    "font-size": "16",
    "font-style": "normal",
    "font-weight": "400",
    "text-anchor": "start",
    "white-space": "normal",
}
_UNDERSTOOD = {
    *_INHERITED,
    *("id", "d", "x", "y", "x1", "y1", "x2", "y2", "width", "height", "href", "viewBox"),
    *("version", "transform", "clip-path"),
}
_UNSEEN = {"defs", "metadata", "title", "clipPath"}
_CAPS, _JOINS = ["butt", "round", "square"], ["miter", "round", "bevel"]
_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}
_LIGHT_WEIGHTS = {"normal", "100", "200", "300", "400", "500"}
_PAINTING = {(True, True): "B", (True, False): "f", (False, True): "S", (False, False): "n"}
_PICTURE = re.compile(r"data:image/(?:png|jpeg);base64,")


@dataclass
class Resources:
    """What a PDF's drawings share, each under its name."""

    lettering: Lettering
    shapes: dict[str, str] = field(default_factory=dict)
    images: dict[bytes, str] = field(default_factory=dict)
    opacities: dict[tuple[float, float], str] = field(default_factory=dict)


def paint(svg: Element, resources: Resources) -> str:
    """The operators that draw this image, in the coordinates of its view box."""
    try:
        return "\n".join(_Painter(svg, resources).element(svg, _INHERITED))
    except (KeyError, ValueError, RecursionError) as unexpected:
        raise UnusualSvgError from unexpected


class _Painter:
    def __init__(self, svg: Element, resources: Resources) -> None:
        self._svg, self._resources = svg, resources
        self._named = {f"#{part.get('id')}": part for part in svg.iter() if "id" in part.attrib}

    def element(self, element: Element, inherited: Style, is_reused: bool = False) -> Iterator[str]:
        tag = _tag(element)
        if tag in _UNSEEN:
            if any(_tag(child) == "style" for child in element):
                raise UnusualSvgError("style")
            return
        own = _attributes(element)
        style = _cascaded(inherited, own)
        yield "q"
        if "transform" in own:
            yield transform(own["transform"])
        if "clip-path" in own:
            yield self._clip(own["clip-path"])
        if is_reused and tag != "path":
            raise UnusualSvgError(tag)
        if tag == "g" or element is self._svg:
            for child in element:
                yield from self.element(child, style)
        elif tag == "use":
            yield operation("cm", 1, 0, 0, 1, *_position(own))
            yield from self.element(self._named[own["href"]], style, is_reused=True)
        elif tag == "text":
            yield from self._text(element, style, _position(own))
        elif tag == "image":
            yield self._image(own, style)
        elif shape := outline(tag, own):
            yield self._shape(shape, style, is_reused)
        yield "Q"

    def _clip(self, reference: str) -> str:
        (edge,) = self._named[reference.removeprefix("url(").removesuffix(")")]
        if "transform" in edge.attrib:
            raise UnusualSvgError("clip-path")
        return f"{outline(_tag(edge), _attributes(edge))} W n"

    def _shape(self, shape: str, style: Style, is_reused: bool) -> str:
        is_filled = style["fill"] != "none"
        is_stroked = style["stroke"] != "none" and length(style["stroke-width"]) > 0
        shape = f"{shape} {_PAINTING[is_filled, is_stroked]}"
        if is_reused:
            shapes = self._resources.shapes
            shape = f"/{shapes.setdefault(shape, f'shape{len(shapes)}')} Do"
        fill = colour(style["fill"], "rg") if is_filled else ""
        return f"{self._opacity(style)} {fill} {_pen(style) if is_stroked else ''} {shape}"

    def _text(self, element: Element, style: Style, at: tuple[float, float]) -> Iterator[str]:
        text = re.sub(r"[\n\t]", " ", element.text or "")
        if style["white-space"] == "normal":
            text = re.sub(" +", " ", text).strip(" ")
        if text:
            setting = self._resources.lettering.set(text, _font(style))
            size = length(style["font-size"])
            x = at[0] - _ANCHORS[style["text-anchor"]] * setting.width * size
            yield f"q {self._opacity(style)} {colour(style['fill'], 'rg')}"
            yield f"BT {operation('Tm', size, 0, 0, -size, x, at[1])} {setting.operators} ET Q"
        for span in element:  # matplotlib places each letter of a formula by itself
            own = _attributes(span)
            if text or (span.tail or "").strip() or not {"x", "y"} <= own.keys():
                raise UnusualSvgError("tspan")
            yield from self._text(span, _cascaded(style, own), _position(own))

    def _image(self, own: Style, style: Style) -> str:
        if not _PICTURE.match(own["href"]):
            raise UnusualSvgError("image")
        images, content = self._resources.images, base64.b64decode(own["href"].partition(",")[2])
        name = images.setdefault(content, f"image{len(images)}")
        (x, y), width, height = _position(own), length(own["width"]), length(own["height"])
        place = operation("cm", width, 0, 0, -height, x, y + height)
        return f"{self._opacity(style)} {place} /{name} Do"

    def _opacity(self, style: Style) -> str:
        whole, known = float(style["opacity"]), self._resources.opacities
        both = (whole * float(style["fill-opacity"]), whole * float(style["stroke-opacity"]))
        return "" if both == (1, 1) else f"/{known.setdefault(both, f'opacity{len(known)}')} gs"


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _attributes(element: Element) -> Style:
    own = {name.rpartition("}")[2]: value for name, value in element.items()}
    if "style" in own:
        own |= re.findall(r"([\w-]+)\s*:\s*([^;]*)", own.pop("style"))
    if not _UNDERSTOOD.issuperset(own):
        raise UnusualSvgError(*own.keys() - _UNDERSTOOD)
    return own


def _cascaded(inherited: Style, own: Style) -> Style:
    style = inherited | {name: value for name, value in own.items() if name in _INHERITED}
    if "opacity" in own:
        style["opacity"] = str(float(inherited["opacity"]) * float(own["opacity"]))
    return style


def _position(own: Style) -> tuple[float, float]:
    return length(own.get("x", "0")), length(own.get("y", "0"))


def _pen(style: Style) -> str:
    dashes = operation("]", *numbers(style["stroke-dasharray"]))
    return (
        f"{colour(style['stroke'], 'RG')} {operation('w', length(style['stroke-width']))} "
        f"{_CAPS.index(style['stroke-linecap'])} J {_JOINS.index(style['stroke-linejoin'])} j "
        f"{operation('M', length(style['stroke-miterlimit']))} "
        f"[{dashes} {operation('d', length(style['stroke-dashoffset']))}"
    )


def _font(style: Style) -> str:
    if not style["font-family"].lstrip("'\"").startswith("Labpress Sans"):
        raise UnusualSvgError(style["font-family"])
    if style["font-style"] != "normal":
        return "sans-italic"
    return "sans" if style["font-weight"] in _LIGHT_WEIGHTS else "sans-bold"
