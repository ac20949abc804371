"""Formulas in words: as a screen reader says them, and as plain text for searching."""

import re
import unicodedata

from report.render.maths import engine
from report.render.maths.tex import Formula
from report.render.maths.tokens import Reader, Tokens, tokenise, written

# Raised signs that are no powers. Other languages get the sign, which a screen reader can name.
_MARKS = {
    **dict.fromkeys(["*", r"\ast", r"\star"], ("star", "*")),
    **dict.fromkeys([r"\top", r"\intercal", r"\mathsf{T}"], ("transpose", "ᵀ")),
    r"\dagger": ("dagger", "†"),
    "**": ("double star", "**"),
    "+": ("plus", "⁺"),
    "-": ("minus", "⁻"),
}
_NAMES = {r"\max", r"\min", r"\sup", r"\inf", r"\lim", r"\log", r"\exp", r"\det", r"\deg"}
_SIZES = re.compile(r"\\[bB]igg?[lrm]?")
_BARS = dict.fromkeys([r"\|", r"\Vert", r"\lVert", r"\rVert", "‖"], r"\|") | dict.fromkeys(
    ["|", r"\vert", r"\lvert", r"\rvert"], "|"
)
_LONE_BARS = {"|": r"\mid", r"\|": r"\parallel"}
_RAISED = str.maketrans("0123456789+−()niT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_TIDYING = {
    r"\^[∗⋆]": "*",
    r"\^[⊤⊺]": "ᵀ",
    r"\^∘": "°",
    r"(?<=\w) \)": ")",
    r"_\((\w+)\)(?!\w)": r"_\1",
}


def speech(formula: Formula, language: str = "en") -> str:
    return "; ".join(speech_of(row, language) for row in _rows(formula))


def plain(formula: Formula) -> str:
    return "; ".join(map(text_of, _rows(formula)))


def speech_of(tokens: Tokens, language: str) -> str:
    tokens = tokenise(re.sub(r"(?<=\d)\{,\}(?=\d{3})", "", written(tokens)))
    return engine.describe(_paired(_with_scripts_in_words(tokens, language)), language).speech


def text_of(tokens: Tokens) -> str:
    text = engine.describe(tokens, "en").text
    text = re.sub("[𝐀-𝟿ℎ]", lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    for pattern, replacement in _TIDYING.items():
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"\^(\d+|\((−?\d+|\([\din]\))\))", _raised, text)
    text = re.sub(r"_(\d+)", lambda index: index[1].translate(_LOWERED), text)
    return " ".join(text.split())


def _raised(power: re.Match[str]) -> str:
    return (power[2] or power[1]).translate(_RAISED)


def _rows(formula: Formula) -> list[Tokens]:
    rows = (row for line in formula.lines for row in line.rows)
    return [[token for cell in row for token in cell] for row in rows]


def _with_scripts_in_words(tokens: Tokens, language: str) -> list[str]:
    reader, said = Reader(tokens), list[str]()
    for token in reader:
        if token not in ("^", "_") or reader.peek() in ("", "}"):
            said.append(token)
            continue
        is_group = reader.peek() == "{"
        script = reader.argument(token)
        bare = written(script).strip()
        if token == "^" and bare in _MARKS:
            word, sign = _MARKS[bare]
            is_english = language.partition("-")[0] == "en"
            said += tokenise(f"\\text{{ {word if is_english else sign} }}")
        elif bare in _NAMES:
            said += tokenise(f"{token}{{\\text{{{bare[1:]}}}}}")
        else:
            said.append(token)
            reader.put_back(["{", *script, "}"] if is_group else script)
    return said


def _paired(tokens: Tokens) -> list[str]:
    r"""Bars as `\left` and `\right` where they come in pairs, since only those are read as one."""
    bare = written([token for token in tokens if not _SIZES.fullmatch(token)])
    paired = tokenise(re.sub(r"(?<!\\)(?<!\\left)(?<!\\right)\|\|", r"\\|", bare))
    waiting: list[dict[str, int]] = [{}]  # for each open bracket, the bars still open in it
    for at, token in enumerate(paired):
        is_paired = at > 0 and paired[at - 1] in (r"\left", r"\right", r"\middle")
        if token in ("{", "(", "[", r"\{"):
            waiting.append({})
        elif token in ("}", ")", "]", r"\}") and len(waiting) > 1:
            waiting.pop()
        elif token in ("&", "\\\\"):
            waiting[-1].clear()
        elif (bar := _BARS.get(token)) and not is_paired:
            if bar in waiting[-1]:
                paired[waiting[-1].pop(bar)], paired[at] = rf"\left{bar}", rf"\right{bar}"
            else:
                waiting[-1][bar] = at
                paired[at] = _LONE_BARS[bar]
    return paired
