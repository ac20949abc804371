"""A document's formulas: read in order, numbered, and drawn."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from report.errors import InputError
from report.render.document.labels import Label, Labels
from report.render.maths import reading
from report.render.maths.drawing import draw
from report.render.maths.tex import Formula, FormulaError, Line, Macros, read
from report.render.source.literal import as_tex
from report.render.source.nodes import Node

LONGEST_QUOTE = 80
_ONLY_A_REFERENCE = re.compile(r"\s*\\(?P<command>eqref|ref)\{(?P<name>[^{}]*)\}\s*")
_OPENS = re.compile(r"[(\[“‘„«¿¡]{1,3}$")
_CLOSES = re.compile(r"[\xa0\u202f]?[.,;:!?)\]”’»%、。，]{1,3}(?:s\b)?|-(?=\w)")


def read_macros(setting: str) -> Macros:
    """From the setting `macros`: definitions, or the name of a file of them."""
    macros, source, text = Macros(), "The setting macros", setting
    if setting.endswith((".tex", ".sty")):
        if not Path(setting).is_file():
            raise InputError(f'The macros "{setting}" have no file.')
        source, text = setting, Path(setting).read_text("utf-8-sig", errors="replace")
    try:
        if text and read(text, macros, display=True).lines:
            raise FormulaError(r"it holds more than definitions such as \newcommand")
    except FormulaError as error:
        raise InputError(f"{source}: {error}.") from None
    return macros


def read_formulas(root: Node, macros: Macros, labels: Labels) -> None:
    for node in root.walk("formula"):
        only = _ONLY_A_REFERENCE.fullmatch(node.content)
        if only and not node.meta["is_display"]:
            form = "bracketed" if only["command"] == "eqref" else "number"
            node.kind, node.meta = "reference", {"name": only["name"], "form": form}
            continue
        with _placed(node):
            formula = read(as_tex(node.content), macros, display=node.meta["is_display"])
            node.meta |= {"formula": formula, "numbers": list(_numbers(node, formula, labels))}
    root.remove(lambda node: node.kind == "formula" and not node.meta["formula"].lines)
    root.remove(_is_empty_paragraph)


def draw_formulas(root: Node, labels: Labels, language: str) -> None:
    for parent in root.walk():
        for at, node in enumerate(parent.children):
            if node.kind != "formula":
                continue
            formula = node.meta["formula"]
            cited = {name: labels.require(name, node.place) for name in formula.references}
            numbers = {name: label.number if label else "?" for name, label in cited.items()}
            with _placed(node):
                before, after = _take_punctuation(parent.children, at)
                node.meta |= {"before": before, "after": after}
                node.meta["images"] = draw(formula, numbers, language, before, after)


def in_words(node: Node, language: str | None) -> str:
    """As it is spoken in this language or, with none, in plain symbols."""
    formula = node.meta["formula"]
    with _placed(node):
        text = reading.speech(formula, language) if language else reading.plain(formula)
        return _punctuated(node, text)
    return node.content  # it has no words, and a warning has said so


def _punctuated(node: Node, text: str) -> str:
    return f"{node.meta.get('before', '')}{text}{node.meta.get('after', '')}"


def _numbers(node: Node, formula: Formula, labels: Labels) -> Iterator[Label | None]:
    """A name after the formula goes to its first line that can have a number."""
    counted = (line for line in formula.lines if line.is_numbered or line.tag)
    named = next(counted, None) or next(iter(formula.lines), None)
    for line in formula.lines:
        names = list(line.labels)
        if line is named and node.meta["name"]:
            names.append(node.meta["name"])
        if not node.meta["is_display"] or not (names or _is_numbered(line, node)):
            yield None
            continue
        label = labels.next("equation", names[0] if names else "", line.tag or "")
        for name in names:
            labels.give(name, label, node.place)
        yield label


def _is_numbered(line: Line, node: Node) -> bool:
    """Jupyter counts no environment by itself."""
    return bool(line.tag) or (line.is_numbered and not node.place.is_cell)


def _take_punctuation(siblings: list[Node], at: int) -> tuple[str, str]:
    """Take from the text around an inline formula the marks that must stay on its line."""
    if siblings[at].meta["is_display"]:
        return "", ""
    before = after = ""
    if at and (left := siblings[at - 1]).kind == "text" and (found := _OPENS.search(left.content)):
        left.content, before = left.content[: found.start()], found[0]
    for right in siblings[at + 1 : at + 2]:
        if right.kind == "text" and (found := _CLOSES.match(right.content)):
            right.content, after = right.content[found.end() :], found[0]
    return before, after


def _is_empty_paragraph(node: Node) -> bool:
    parts = (part for part in node.walk() if part.kind not in ("paragraph", "inline"))
    return node.kind == "paragraph" and all(part.is_blank for part in parts)


@contextmanager
def _placed(node: Node) -> Iterator[None]:
    try:
        yield
    except FormulaError as error:
        quoted = " ".join(as_tex(node.content).split())[:LONGEST_QUOTE]
        node.place.object_to(f'Bad formula "{quoted}": {str(error).rstrip(".")}.')
        node.content = _punctuated(node, node.content)
        node.become("code_inline", tag="code")
