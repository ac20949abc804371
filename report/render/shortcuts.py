"""WeasyPrint, with its slowest detours cut short. None of this changes what a PDF shows."""

import ctypes.util
import re
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any

# A third of its import time, and needed only for variable fonts or where HarfBuzz cannot subset.
_RARELY_USED = ("fontTools.subset", "fontTools.varLib.instancer")
_NUMBER = r"\s*-?\d+\.?\d*(?![\d.])"
_SIMPLE_PATH = re.compile(rf"(?:\s*(?:[ML](?:{_NUMBER}){{2}}|C(?:{_NUMBER}){{6}}|[zZ]))+\s*")
_OPERATORS = {"M": "m", "L": "l", "C": "c", "Z": "h", "z": "h"}


@cache
def weasyprint() -> ModuleType:
    find_library = ctypes.util.find_library
    if sys.platform == "linux":  # it would start a compiler to look for each Windows name
        ctypes.util.find_library = lambda name: None
    sys.modules.update({name: _Deferred(name) for name in _RARELY_USED if name not in sys.modules})
    try:
        module = import_module("weasyprint")
    finally:
        ctypes.util.find_library = find_library
        for name in _RARELY_USED:
            if isinstance(sys.modules[name], _Deferred):
                del sys.modules[name]
    painters = import_module("weasyprint.svg").TAGS
    painters["path"] = partial(_draw_path, painters["path"])
    return module


class _Deferred(ModuleType):
    """Stands in for a module until one of its functions or classes is called."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *args, **named: getattr(import_module(self.__name__), name)(*args, **named)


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
