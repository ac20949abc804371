"""WeasyPrint lays out an empty image with a mark in it, and the drawing takes the mark's place."""

import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import pydyf

from report.errors import BuildError
from report.render.pdf.drawings.geometry import UnusualSvgError, numbers, operation
from report.render.pdf.drawings.lettering import Lettering
from report.render.pdf.drawings.objects import add_dictionary, add_form, add_image
from report.render.pdf.drawings.painting import Resources, paint

# The mark is an unpainted point far outside any page. Its ordinate is the drawing's number.
_FAR_AWAY = -7654321
_MARK = re.compile(rb"%d (\d+) m" % _FAR_AWAY)
_ANY_SIZE = (-30_000, -30_000, 30_000, 30_000)
_FORMULA_EM = 1000
_SIZE = ("viewBox", "width", "height")


@dataclass(frozen=True)
class _Drawing:
    operators: str
    box: tuple[float, float, float, float]


class Drawings:
    """Those of one PDF."""

    def __init__(self, fonts: Path) -> None:
        self._resources = Resources(Lettering(fonts))
        self._drawings: list[_Drawing] = []

    def stand_in(self, svg: bytes, hidden_text: str = "") -> bytes:
        """The image for WeasyPrint. `hidden_text` lies along a formula, to be found and copied."""
        try:
            root = ElementTree.fromstring(svg)
            x, y, width, height = numbers(root.get("viewBox", ""))
        except (ElementTree.ParseError, ValueError):
            return svg
        operators = self._hidden(hidden_text, x, width) if hidden_text else ""
        try:
            operators = f"{paint(root, self._resources)}\n{operators}"
            size = (f' {name}="{escape(value)}"' for name, value in root.items() if name in _SIZE)
            start = f"<svg{''.join(size)}>".encode()
        except UnusualSvgError:
            if not hidden_text:
                return svg
            start = svg.removesuffix(b"</svg>")
        self._drawings.append(_Drawing(operators, (x, y, x + width, y + height)))
        mark = f'<path d="M {_FAR_AWAY} {len(self._drawings) - 1}" fill="none"/></svg>'
        return start + mark.encode()

    def place(self, pdf: pydyf.PDF) -> None:
        """Put each drawing where its mark is."""
        streams = [part.stream for part in pdf.objects if isinstance(part, pydyf.Stream)]
        users = [part for part in pdf.objects if isinstance(part, dict) and "XObject" in part]
        placed = set()
        for stream in streams:
            for at, step in enumerate(stream):
                if isinstance(step, bytes) and (mark := _MARK.fullmatch(step)):
                    placed.add(int(mark[1]))
                    stream[at] = b"/drawing%b Do 0 0 m" % mark[1]
        if self._drawings and not placed:
            raise BuildError("This version of WeasyPrint leaves the PDF's figures out.")
        shared = self._add_resources(pdf)
        for number in sorted(placed):
            drawing = self._drawings[number]
            form = add_form(pdf, drawing.operators, drawing.box, shared)
            for resources in users:
                resources["XObject"][f"drawing{number}"] = form

    def _hidden(self, text: str, x: float, width: float) -> str:
        setting = self._resources.lettering.hidden(text)
        stretch = operation("Tz", 100 * width / (setting.width * _FORMULA_EM))
        place = operation("Tm", _FORMULA_EM, 0, 0, -_FORMULA_EM, x, 0)
        return f"BT {place} {stretch} {setting.operators} ET"

    def _add_resources(self, pdf: pydyf.PDF) -> bytes:
        own = self._resources
        shapes = {name: add_form(pdf, it, _ANY_SIZE, b"<<>>") for it, name in own.shapes.items()}
        images = {name: add_image(pdf, content) for content, name in own.images.items()}
        opacities = {
            name: pydyf.Dictionary({"ca": fill, "CA": stroke})
            for (fill, stroke), name in own.opacities.items()
        }
        entries = {
            "XObject": pydyf.Dictionary(shapes | images),
            "ExtGState": pydyf.Dictionary(opacities),
            "Font": own.lettering.embed(pdf),
        }
        return add_dictionary(pdf, entries)
