"""Formulas as images that carry their words, aligned in columns and broken to fit the page."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, zip_longest
from urllib.parse import quote

from markupsafe import Markup

from report.render.maths import engine
from report.render.maths.breaking import broken, width
from report.render.maths.reading import speech_of, text_of
from report.render.maths.tex import REFERENCES, Formula, Layout, Row
from report.render.maths.tokens import Reader, Tokens, braced, is_blank, tokenise, written

# In em: a page's line less an equation's number, and the line of a phone.
DISPLAY_ROOM, INLINE_ROOM = 37, 18
_INDENT, _BETWEEN_PAIRS, _WIDEST_MARGIN = 2, 2, 12

# With the width alone fixed, an image that is too wide shrinks in proportion.
_IMAGE = Markup(
    '<img class="maths" alt="{speech}" data-text="{text}" '
    'style="width:{width:.3f}em;vertical-align:{lift:.3f}em" src="data:image/svg+xml,{svg}">'
)
_UNBROKEN = Markup('<span class="unbroken">{}</span>')


@dataclass(frozen=True)
class _Placed:
    """One line of type, and the space in em before it."""

    indent: float
    tokens: Tokens


def draw(
    formula: Formula,
    numbers: Mapping[str, str] = {},
    language: str = "en",
    before: str = "",
    after: str = "",
) -> list[Markup]:
    """The images of each line. In the text, `before` and `after` stay on the formula's line."""
    lines = [
        [tuple(_resolved(cell, numbers) for cell in row) for row in line.rows]
        for line in formula.lines
    ]
    if formula.layout == "inline":
        return [_inline(rows, language, before, after) for rows in lines]
    is_prose = [line.is_prose for line in formula.lines]
    maths = [row for rows, prose in zip(lines, is_prose, strict=True) if not prose for row in rows]
    arranged = iter(_arranged(maths, formula.layout))
    placed = [
        [_Placed(0, rows[0][0])] if prose else [piece for _ in rows for piece in next(arranged)]
        for rows, prose in zip(lines, is_prose, strict=True)
    ]
    full = _reach([piece for pieces in placed for piece in pieces])
    return [
        Markup().join(_image(_padded(piece, full), language, display=True) for piece in pieces)
        for pieces in placed
    ]


def _inline(rows: list[Row], language: str, before: str, after: str) -> Markup:
    tokens = [token for row in rows for cell in row for token in cell]
    images = [_image(piece, language, False) for piece in broken(tokens, INLINE_ROOM, False)]
    images[0] = before + images[0]
    images[-1] += after
    held = {at for at, mark in ((0, before), (len(images) - 1, after)) if mark}
    return Markup().join(
        _UNBROKEN.format(image) if at in held else image for at, image in enumerate(images)
    )


def _resolved(cell: Tokens, numbers: Mapping[str, str]) -> Tokens:
    reader, resolved = Reader(cell), list[str]()
    for token in reader:
        if token in REFERENCES:
            name = written(reader.argument(token)).strip()
            number = re.sub(r"[#$%&_{}]", r"\\\g<0>", numbers.get(name, "?"))
            resolved += tokenise((r"\text{(%s)}" if token == r"\eqref" else r"\text{%s}") % number)
        else:
            resolved.append(token)
    return resolved


def _arranged(rows: list[Row], layout: Layout) -> list[list[_Placed]]:
    """For each row, the lines of type that it takes."""
    if layout == "aligned":
        return _aligned(rows)
    is_one_sum = layout == "staggered"  # so a sign that starts a row has something before it
    pieces = [_hanging([*"{}" * is_one_sum, *row[0]], 0) for row in rows]
    full = max(map(_reach, pieces), default=0)
    shifts = [(full - _reach(row)) / 2 for row in pieces]
    if is_one_sum and len(rows) > 1:
        full = max(full, min(full + 2 * _INDENT, DISPLAY_ROOM))
        shifts = [0, *shifts[1:-1], full - _reach(pieces[-1])]
    return [
        [_Placed(piece.indent + shift, piece.tokens) for piece in row]
        for row, shift in zip(pieces, shifts, strict=True)
    ]


def _aligned(rows: list[Row]) -> list[list[_Placed]]:
    """Columns are set right and left in turn, as in amsmath."""
    cells = [[[*"{}" * (at % 2), *cell] for at, cell in enumerate(row)] for row in rows]
    widths = [[width(cell) for cell in row] for row in cells]
    columns = [max(column) for column in zip_longest(*widths, fillvalue=0)]
    spans = [wide + _BETWEEN_PAIRS * (at % 2) for at, wide in enumerate(columns)]
    starts = [0, *accumulate(spans)]
    if starts[-1] - _BETWEEN_PAIRS > DISPLAY_ROOM:
        return [_loosely_aligned(row, columns[0]) for row in cells]
    arranged = []
    for row, own in zip(cells, widths, strict=True):
        lefts = [starts[at] + (0 if at % 2 else columns[at] - wide) for at, wide in enumerate(own)]
        tokens, reached = list[str](), lefts[0]
        for cell, left, wide in zip(row, lefts, own, strict=True):
            tokens += [*_space(left - reached), *braced(cell)]  # a group keeps its measured width
            reached = left + wide
        arranged.append([_Placed(lefts[0], tokens)])
    return arranged


def _loosely_aligned(cells: list[list[str]], first_column: float) -> list[_Placed]:
    """A row of columns that are too wide together. It keeps the first alignment at most."""
    tokens = list(cells[0])
    for at, cell in enumerate(cells[1:], 1):
        tokens += cell if at % 2 else [r"\qquad", *cell]
    if first_column > _WIDEST_MARGIN:
        return _hanging(tokens, _INDENT if is_blank(cells[0]) else 0)
    return _hanging(tokens, first_column - width(cells[0]), margin=first_column)


def _hanging(tokens: Tokens, indent: float, margin: float = 0) -> list[_Placed]:
    """A row that starts at `indent`. If it must be broken, the rest hangs in from `margin`."""
    if indent + width(tokens) <= DISPLAY_ROOM:
        return [_Placed(indent, tokens)]
    first, *others = broken(tokens, DISPLAY_ROOM - margin - _INDENT, display=True)
    return [_Placed(indent, first), *(_Placed(margin + _INDENT, piece) for piece in others)]


def _reach(pieces: list[_Placed]) -> float:
    return max((piece.indent + width(piece.tokens) for piece in pieces), default=0)


def _padded(piece: _Placed, full: float) -> Tokens:
    """All lines of a formula are equally wide, so that they stay aligned when each is centred."""
    rest = _space(full - _reach([piece]))
    if not piece.indent and not rest:
        return piece.tokens
    return [*_space(piece.indent), *braced(piece.tokens), *rest]


def _space(em: float) -> Tokens:
    return tokenise(rf"\hspace{{{em:.3f}em}}") if round(em, 3) else []


def _image(tokens: Tokens, language: str, display: bool) -> Markup:
    picture = engine.picture(tokens, display)
    if not picture.height or not picture.width:  # nothing but space
        return Markup('<span style="margin-left:{:.3f}em"></span>').format(picture.width)
    text = text_of(tokens)
    return _IMAGE.format(
        speech=speech_of(tokens, language) or text or written(tokens),
        text=text,
        width=picture.width,
        lift=-picture.depth,
        svg=Markup(quote(picture.svg, safe=" /=:,")),
    )
