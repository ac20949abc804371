"""WeasyPrint, with its slowest detours cut short."""

import ctypes.util
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any

from report.deferral import deferring

# A third of its import time, and needed only for variable fonts or where HarfBuzz cannot subset.
_RARELY_USED = ("fontTools.subset", "fontTools.varLib.instancer")
_C_TYPES = ("char[]", "unsigned int *", "FcResult *", "PangoLogAttr[]", "PangoRectangle *")
_NUMBER = r"\s*-?\d+\.?\d*(?![\d.])"
_SIMPLE_PATH = re.compile(rf"(?:\s*(?:[ML](?:{_NUMBER}){{2}}|C(?:{_NUMBER}){{6}}|[zZ]))+\s*")
_SHAPE = re.compile(r'<path (id="[^>]*)/>')
_OPERATORS = {"M": "m", "L": "l", "C": "c", "Z": "h", "z": "h"}


@cache
def weasyprint() -> ModuleType:
    find_library = ctypes.util.find_library
    if sys.platform == "linux":  # it would start a compiler to look for each Windows name
        ctypes.util.find_library = lambda name: None
    try:
        with deferring(*_RARELY_USED):
            module = import_module("weasyprint")
    finally:
        ctypes.util.find_library = find_library
    painters = import_module("weasyprint.svg").TAGS
    painters["path"] = partial(_draw_path, painters["path"])
    node = import_module("weasyprint.svg").Node
    node.text = property(partial(_text_of, node.text.fget))
    ffi = import_module("weasyprint.text.ffi").ffi
    ffi.new = partial(_new_array, ffi.new)
    for kind in _C_TYPES:  # parsed once here, and not in every fork
        ffi.typeof(kind)
    import_module("PIL.Image").preinit()
    return module


def without_uses(svg: str) -> str:
    """Each reused glyph or marker as a path of its own, which is quicker to draw."""
    shapes = {found["id"]: found for found in map(_attributes, _SHAPE.findall(svg))}

    def as_path(use: re.Match[str]) -> str:
        own = _attributes(use[1])
        shape = shapes.get(own.pop("href", "")[1:])
        if not shape or "transform" in shape or "clip-path" in own:
            return use[0]
        shift = f"translate({own.pop('x', 0)} {own.pop('y', 0)})"
        own["transform"] = f"{own.get('transform', '')} {shift}".strip()
        merged = [f'{name}="{value}"' for name, value in (own | shape).items() if name != "id"]
        return f"<path {' '.join(merged)}/>"

    return re.sub(r"<use ([^>]*)/>", as_path, svg)


def _attributes(tag: str) -> dict[str, str]:
    return dict(re.findall(r'([\w-]+)="([^"]*)"', tag))


class _Unbroken(str):
    def __iter__(self) -> Iterator[str]:
        yield str(self)


def _text_of(read: Callable[[Any], str | None], node: Any) -> str | None:
    """A label is set in one piece, as a browser does, unless its letters are placed one by one."""
    text = read(node)
    is_placed = any(" " in node.get(name, "") for name in ("x", "y", "dx", "dy"))
    is_spaced = any(name in node.attrib for name in ("rotate", "letter-spacing", "textLength"))
    return _Unbroken(text) if text and not is_placed and not is_spaced else text


def _new_array(new: Callable[..., Any], kind: Any, *content: Any) -> Any:
    """Each new length in a type's name would start a C parser, and the content gives it anyway."""
    return new("hb_codepoint_t[]" if str(kind).startswith("hb_codepoint_t[") else kind, *content)


def _draw_path(in_full: Callable[..., None], svg: Any, node: Any, font_size: float) -> None:
    has_arrowheads = any(name.startswith("marker") for name in node.attrib)
    if has_arrowheads or not (operators := _as_pdf(node.get("d", ""))):
        in_full(svg, node, font_size)
    else:
        svg.stream.stream.append(operators)


@cache
def _as_pdf(path: str) -> bytes | None:
    """Glyphs and plots use only absolute lines and curves, which PDF just writes backwards."""
    if not _SIMPLE_PATH.fullmatch(path):
        return None
    steps = re.findall(r"([MLCZz])([^MLCZz]*)", path.replace("-", " -"))
    return "\n".join(" ".join([*at.split(), _OPERATORS[step]]) for step, at in steps).encode()
