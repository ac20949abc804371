"""A formula as its author wrote it: its lines, their rows and cells, and their labels."""

import re
from dataclasses import dataclass
from typing import Literal

from report.render.maths import engine
from report.render.maths.macros import Macros
from report.render.maths.tokens import (
    FormulaError,
    Reader,
    Tokens,
    is_blank,
    outermost,
    split,
    tokenise,
    written,
)

__all__ = ["ENVIRONMENTS", "Formula", "FormulaError", "Line", "Macros", "read"]

Layout = Literal["inline", "centred", "aligned", "staggered"]
Row = tuple[Tokens, ...]

_NUMBER_EACH_ROW = {"align", "alignat", "flalign", "eqnarray", "gather"}
_NUMBER_ONCE = {"equation", "multline"}
_WRAPPERS = {"equation", "displaymath", "subequations", "math"}
_LAYOUTS: dict[str, Layout] = {
    **dict.fromkeys(["align", "alignat", "flalign", "eqnarray", "aligned", "split"], "aligned"),
    **dict.fromkeys(["gather", "gathered"], "centred"),
    "multline": "staggered",
}
_OTHERS = "array cases matrix pmatrix bmatrix Bmatrix vmatrix Vmatrix alignedat CD tikzcd"
ENVIRONMENTS = frozenset(
    name + star for name in (*_WRAPPERS, *_LAYOUTS, *_OTHERS.split()) for star in ("", "*")
)
REFERENCES = (r"\eqref", r"\ref")
_ROW_ENDS = ("\\\\", r"\newline", r"\cr")
_LONGEST_EXTRA_SPACE = 16
_EXTRA_SPACE = re.compile(r"\*?\[\s*-?[\d.]+\s*[a-z]{2}\s*\]")


@dataclass(frozen=True)
class Line:
    """What can have one number. `is_numbered` says whether LaTeX would count it."""

    rows: tuple[Row, ...]
    labels: tuple[str, ...] = ()
    tag: str | None = None
    is_numbered: bool = False
    is_prose: bool = False


@dataclass(frozen=True)
class Formula:
    lines: tuple[Line, ...]
    layout: Layout
    references: tuple[str, ...]


def read(tex: str, macros: Macros, display: bool) -> Formula:
    """A formula that only defines macros has no lines."""
    try:
        tokens = macros.expand(tokenise(tex))
    except RecursionError:
        raise FormulaError("it is nested too deeply") from None
    references = _take(tokens, *REFERENCES)[1]
    names, tokens = _unwrapped(tokens) if display else ([], tokens)
    name = names[-1].rstrip("*") if names else ""
    is_numbered = bool(set(names) & (_NUMBER_EACH_ROW | _NUMBER_ONCE))
    rows: list[Tokens] = _rows(tokens) if display else [tokens]
    if name in _NUMBER_EACH_ROW and "equation" not in names:
        lines = [line for row in rows for line in _lines_of_row(row, name, is_numbered)]
    else:
        lines = [_line(rows, name, is_numbered)]
    lines = [line for line in lines if line.rows or line.labels or line.tag]
    has_columns = any(len(row) > 1 for line in lines for row in line.rows)
    layout = "aligned" if has_columns else _LAYOUTS.get(name, "centred")
    return Formula(tuple(lines), layout if display else "inline", references)


def _unwrapped(tokens: Tokens) -> tuple[list[str], list[str]]:
    """The environments that hold the whole formula, from the outside in, and their content."""
    names: list[str] = []
    content = list(tokens)
    while not names or names[-1].rstrip("*") in _WRAPPERS:
        start = next((at for at, token in enumerate(content) if token.startswith("\\begin{")), 0)
        name = "".join(content[start : start + 1]).removeprefix("\\begin{").removesuffix("}")
        closing = f"\\end{{{name}}}"
        if name.rstrip("*") not in {*_WRAPPERS, *_LAYOUTS} or closing not in content[start:]:
            break
        end = content.index(closing, start)
        before, inside, after = content[:start], content[start + 1 : end], content[end + 1 :]
        if _line([before + after], "", False).rows or f"\\begin{{{name}}}" in inside:
            break
        reader = Reader(inside)
        if name.startswith("alignat"):
            reader.argument(name)  # the number of columns
        elif written(inside[:3]) in ("[t]", "[b]", "[c]"):
            reader.option(name)
        names.append(name)
        content = [*reader, *before, *after]
    return names, content


def _rows(tokens: Tokens) -> list[Tokens]:
    first, *others = split(tokens, _ROW_ENDS)
    gaps = (_EXTRA_SPACE.match(written(row[:_LONGEST_EXTRA_SPACE])) for row in others)
    return [first] + [row[gap.end() if gap else 0 :] for row, gap in zip(others, gaps, strict=True)]


def _lines_of_row(row: Tokens, environment: str, is_numbered: bool) -> list[Line]:
    lines, reader = [], Reader(row)
    while reader.skip(r"\intertext") or reader.skip(r"\shortintertext"):
        prose = [r"\text", "{", *reader.argument(r"\intertext"), "}"]
        lines.append(Line(((prose,),), is_prose=True))
    return [*lines, _line([list(reader)], environment, is_numbered)]


def _line(rows: list[Tokens], environment: str, is_numbered: bool) -> Line:
    labels, tags, shown = list[str](), list[str](), list[Row]()
    for row in rows:
        row, own_labels = _take(row, r"\label")
        row, own_tags = _take(row, r"\tag")
        labels += own_labels
        tags += own_tags
        kept = [token for token in row if token not in (r"\nonumber", r"\notag")]
        is_numbered = is_numbered and len(kept) == len(row)
        if not is_blank([token for token in kept if token != "&"]):
            shown.append(_cells(kept, environment))
    if len(tags) > 1:
        raise FormulaError("it has several tags. Use \\begin{align} to give each row its own")
    tag = _as_text(tags[0]) if tags else None
    return Line(tuple(shown), tuple(labels), tag, is_numbered and not tags)


def _cells(row: Tokens, environment: str) -> Row:
    if environment == "eqnarray":  # its three columns read best as align's two
        surplus = [at for at in outermost(row) if row[at] == "&"][1:2]
        row = [token for at, token in enumerate(row) if at not in surplus]
    return tuple(split(row, "&"))


def _take(tokens: Tokens, *commands: str) -> tuple[list[str], tuple[str, ...]]:
    """The tokens without these commands, and the commands' arguments."""
    reader, rest, arguments = Reader(tokens), [], []
    for token in reader:
        if token in commands:
            reader.skip("*")
            arguments.append(written(reader.argument(token)).strip())
        else:
            rest.append(token)
    return rest, tuple(arguments)


def _as_text(tag: str) -> str:
    is_plain = not set(tag) & set("\\${")
    return tag if is_plain else engine.describe(tokenise(tag.replace("$", "")), "en").text
