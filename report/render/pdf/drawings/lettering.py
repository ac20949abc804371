"""The text in drawings: shaped by HarfBuzz, in the report's fonts, which are embedded."""

import hashlib
import re
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from unicodedata import bidirectional

import pydyf
import uharfbuzz as hb

from report.render.pdf.drawings.geometry import UnusualSvgError
from report.render.pdf.drawings.objects import add_dictionary, add_stream

_EM = 1000
_FALLBACK = "symbols"
_DIRECTIONS = {"R": "R", "AL": "R", "L": "L", "EN": "0", "AN": "0"}  # all others are neutral
_NOTHING = "\N{ZERO WIDTH SPACE}"  # what the second glyph of a letter stands for
_ENTRIES_PER_BLOCK = 100
_TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


@dataclass(frozen=True)
class Setting:
    """The operators that show some text, and its width in em."""

    operators: str
    width: float


class Lettering:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._faces: dict[str, _Face] = {}

    def set(self, text: str, font: str) -> Setting:
        """At size 1, in the fallback where the font lacks a letter."""
        runs = []
        for is_rtl, part in _in_visual_order(text):
            face_for = partial(self._face_for, _FALLBACK if is_rtl else font)
            for face, letters in groupby(part, face_for):
                runs.append(face.set("".join(letters), is_rtl))
        return Setting(" ".join(run.operators for run in runs), sum(run.width for run in runs))

    def hidden(self, text: str) -> Setting:
        """Text that is only there to be found and copied, so it needs no glyphs of its own."""
        return self._face("sans").hidden(text)

    def embed(self, pdf: pydyf.PDF) -> pydyf.Dictionary:
        used = {name: face for name, face in self._faces.items() if face.codes}
        return pydyf.Dictionary({name: face.embed(pdf) for name, face in used.items()})

    def _face(self, name: str) -> "_Face":
        if name not in self._faces:
            self._faces[name] = _Face(name, (self._folder / f"{name}.ttf").read_bytes())
        return self._faces[name]

    def _face_for(self, font: str, letter: str) -> "_Face":
        for name in (font, _FALLBACK):
            if self._face(name).font.get_nominal_glyph(ord(letter)):
                return self._face(name)
        raise UnusualSvgError(letter)


def _in_visual_order(text: str) -> list[tuple[bool, str]]:
    """Stretches that run one way, each with whether it runs from right to left."""
    kinds = "".join(_DIRECTIONS.get(bidirectional(letter), " ") for letter in text)
    if "R" not in kinds:
        return [(False, text)]
    starts_rtl = kinds.strip(" 0").startswith("R")
    stretches = r"([L0](?:[L0 ]*[L0])?)|[R ]+" if starts_rtl else r"([L0 ]+)|R(?:[R ]*R)?"
    parts = [(not at[1], text[at.start() : at.end()]) for at in re.finditer(stretches, kinds)]
    return parts[::-1] if starts_rtl else parts


class _Face:
    """One font, and the code that it has given each glyph with the letters that it stands for."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name, self.font = name, hb.Font(hb.Face(content))
        self.font.scale = (_EM, _EM)
        self.codes: dict[tuple[int, str], int] = {}

    def set(self, text: str, is_rtl: bool) -> Setting:
        buffer = hb.Buffer()
        buffer.add_codepoints(list(map(ord, text)))
        buffer.direction = "rtl" if is_rtl else "ltr"
        buffer.language = "en"  # and not the machine's
        buffer.guess_segment_properties()
        hb.shape(self.font, buffer)
        starts = sorted({glyph.cluster for glyph in buffer.glyph_infos})
        letters = {a: text[a:b] for a, b in zip(starts, [*starts[1:], len(text)], strict=True)}
        shown = []
        for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            code = self._code(glyph.codepoint, letters.pop(glyph.cluster, ""))
            back = self._width(glyph.codepoint) + place.x_offset - place.x_advance
            shown.append(f"{-place.x_offset or ''}<{code}>{back or ''} ")
        width = sum(place.x_advance for place in buffer.glyph_positions)
        return Setting(f"/{self.name} 1 Tf [{''.join(shown)}] TJ", width / _EM)

    def hidden(self, text: str) -> Setting:
        glyph = self.font.get_nominal_glyph(ord("x"))
        codes = "".join(self._code(glyph, letter) for letter in text)
        return Setting(f"3 Tr /{self.name} 1 Tf <{codes}> Tj", len(text) * self._width(glyph) / _EM)

    def embed(self, pdf: pydyf.PDF) -> bytes:
        glyphs = [glyph for glyph, _ in self.codes]
        wanted = hb.SubsetInput()
        wanted.glyph_set.update(glyphs)
        wanted.flags = hb.SubsetFlags.RETAIN_GIDS | hb.SubsetFlags.NO_HINTING
        wanted.drop_table_tag_set.update([int.from_bytes(tag) for tag in (b"GSUB", b"GPOS")])
        content = hb.subset(self.font.face, wanted).blob.data
        prefix = "".join(chr(ord("A") + byte % 26) for byte in hashlib.sha256(content).digest()[:6])
        name = f"/{prefix}+Labpress-{self.name}"
        extents = self.font.get_font_extents("ltr")
        descriptor = {
            "Type": "/FontDescriptor",
            "FontName": name,
            "Flags": 4,  # symbolic
            "FontBBox": pydyf.Array([0, extents.descender, _EM, extents.ascender]),
            "ItalicAngle": 0,
            "Ascent": extents.ascender,
            "Descent": extents.descender,
            "CapHeight": extents.ascender,
            "StemV": 80,
            "FontFile2": add_stream(pdf, content, {"Length1": len(content)}),
        }
        descendant = {
            "Type": "/Font",
            "Subtype": "/CIDFontType2",
            "BaseFont": name,
            "CIDSystemInfo": "<</Registry (Adobe) /Ordering (Identity) /Supplement 0>>",
            "CIDToGIDMap": add_stream(pdf, b"".join(glyph.to_bytes(2) for glyph in [0, *glyphs])),
            "W": pydyf.Array([1, pydyf.Array(map(self._width, glyphs))]),
            "FontDescriptor": add_dictionary(pdf, descriptor),
        }
        font = {
            "Type": "/Font",
            "Subtype": "/Type0",
            "BaseFont": name,
            "Encoding": "/Identity-H",
            "DescendantFonts": pydyf.Array([add_dictionary(pdf, descendant)]),
            "ToUnicode": add_stream(pdf, self._to_unicode().encode()),
        }
        return add_dictionary(pdf, font)

    def _code(self, glyph: int, letters: str) -> str:
        return f"{self.codes.setdefault((glyph, letters), len(self.codes) + 1):04x}"

    def _width(self, glyph: int) -> int:
        return int(self.font.get_glyph_h_advance(glyph))

    def _to_unicode(self) -> str:
        entries = [
            f"<{code:04x}> <{(letters or _NOTHING).encode('utf-16-be').hex()}>"
            for (_, letters), code in self.codes.items()
        ]
        starts = range(0, len(entries), _ENTRIES_PER_BLOCK)
        blocks = (entries[start : start + _ENTRIES_PER_BLOCK] for start in starts)
        return _TO_UNICODE.format(
            "\n".join(f"{len(block)} beginbfchar {' '.join(block)} endbfchar" for block in blocks)
        )
