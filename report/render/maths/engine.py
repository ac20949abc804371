"""TeX drawn and put into words by mathra, which no other module knows of."""

import html
import re
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from unicodedata import east_asian_width

import mathra

from report.render.maths.tokens import FormulaError, Reader, Tokens, braced, tokenise, written

_UNITS_PER_EM = 1000
_BLEED = 40  # above and below, or rounding to pixels would shave the tallest letter
_VIEW_BOX = re.compile(r'viewBox="([^"]*)"')
_FOR_OTHER_USES = re.compile(r"<(title|metadata|style|text)\b.*?</\1>", re.DOTALL)
_BRACED_DELIMITER = re.compile(r"(\\[bB]igg?[lrm]?) ?\{ ?(\\[a-zA-Z]+|\\?.) ?\}")  # LaTeX allows it
# It would take a bracket that opens a row for the space above that row, and drop its content.
_ROW_BEFORE_BRACKET = re.compile(r"\\\\ ?(?=\[)(?!\[ ?-?[\d.]+ ?[a-z]{2} ?\])")
_LOCALES = {locale["code"].partition("-")[0]: locale["code"] for locale in mathra.locales()}

# mathra draws digits in one style only, unless it is given Unicode's own for the others.
_ZEROS = {
    **dict.fromkeys([r"\mathbf", r"\boldsymbol", r"\bm", r"\pmb", r"\bf", r"\textbf"], "𝟎"),
    **dict.fromkeys([r"\mathbb", r"\mathbbm", r"\mathds"], "𝟘"),
    **dict.fromkeys([r"\mathsf", r"\sf"], "𝟢"),
    **dict.fromkeys([r"\mathtt", r"\tt"], "𝟶"),
    **dict.fromkeys([r"\mathrm", r"\rm", r"\color", r"\textcolor", r"\hspace"], "0"),
}
_SWITCHES = {r"\bf", r"\sf", r"\tt", r"\rm"}
_TEXT = re.compile(r"\\(text(?!color|style)[a-z]*|[mhf]box|emph)")

# Letters that its font lacks are set as text, in place of a rule whose colour tells which they are.
_STAND_IN = r"\textcolor{#0102%02x}{\rule[-0.12em]{%.2fem}{1em}}"
_DRAWN_STAND_IN = re.compile(
    r'<rect x="([^"]*)" y="([^"]*)" width="([^"]*)" height="([^"]*)" fill="#0102(..)"/>'
)
_BASELINE, _NARROW_LETTER = 0.12, 0.55


@dataclass(frozen=True)
class Picture:
    """An SVG image, with its size in em. `depth` is how far it reaches below the baseline."""

    svg: str
    width: float
    height: float
    depth: float


@dataclass(frozen=True)
class Words:
    speech: str
    text: str


def picture(tokens: Tokens, display: bool) -> Picture:
    tex, foreign = _adapted(_with_plain_operators(tokens))
    opening, _, content = _render(tex, display)["svg"].partition(">")
    left, top, width, height = map(float, _VIEW_BOX.findall(opening)[0].split())
    if height:
        top, height = top - _BLEED, height + 2 * _BLEED
    box = " ".join(f"{number:.0f}" for number in (left, top, width, height))
    content = re.sub(r"mathra-\w+-", "", _FOR_OTHER_USES.sub("", content))
    if foreign:
        drawn = {int(rule[5], 16) for rule in _DRAWN_STAND_IN.finditer(content)}
        if lost := [letters for at, letters in enumerate(foreign) if at not in drawn]:
            raise FormulaError(f'"{lost[0]}" cannot be drawn there. Put it in \\text{{...}}')
        content = _DRAWN_STAND_IN.sub(lambda rule: _as_text(rule, foreign), content)
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{content}'
    return Picture(svg, *(units / _UNITS_PER_EM for units in (width, height, top + height)))


def describe(tokens: Tokens, language: str) -> Words:
    locale = _LOCALES.get(language.partition("-")[0], "en")
    described = _render(written(_with_plain_operators(tokens)), False, locale, strict=False)
    return Words(described["speech"], described["text"])


@cache
def _render(tex: str, display: bool, locale: str = "en", strict: bool = True) -> mathra.Result:
    tex = _BRACED_DELIMITER.sub(r"\1\2 ", _ROW_BEFORE_BRACKET.sub(r"\g<0>{}", tex))
    try:
        return mathra.render(tex, locale, display=display, strict=strict)
    except (ValueError, RecursionError) as error:
        # Its columns count in the TeX that it was given, which is not quite the author's.
        raise FormulaError(re.sub(r"^(line \d+, )?column \d+: ", "", str(error))) from None


def _with_plain_operators(tokens: Tokens) -> Tokens:
    r"""mathra spells out the commands in an `\operatorname`, so such a name is set by hand."""
    reader, plain = Reader(tokens), list[str]()
    for token in reader:
        if token != r"\operatorname":
            plain.append(token)
            continue
        star, name = "*" * reader.skip("*"), reader.argument(token)
        if re.fullmatch("[a-zA-Z]+", written(name)):
            plain += [token, *star, *braced(name)]
        else:
            upright = tokenise(rf"{{\mathrm{{{written(name)}}}}}".replace("-", r"\text{-}"))
            # It puts the scripts of every \mathop above and below.
            has_side_scripts = not star and reader.peek() in ("^", "_")
            reader.put_back(upright if has_side_scripts else [r"\mathop", *upright])
    return plain


def _adapted(tokens: Tokens) -> tuple[str, list[str]]:
    """The TeX that makes mathra draw what LaTeX would, and the runs of letters that it cannot."""
    adapted, foreign = list[str](), list[str]()
    groups = [("0", False)]  # for each open group, its zero and whether it is text
    previous = ""
    for is_foreign, run in groupby(tokens, _is_foreign):
        if is_foreign:
            adapted += _stand_in("".join(run), foreign, in_text=groups[-1][1])
            continue
        for token in run:
            zero, in_text = groups[-1]
            if token == "{":
                is_text = bool(_TEXT.fullmatch(previous))
                groups.append((_ZEROS.get(previous, "0" if is_text else zero), in_text or is_text))
            elif token == "}" and len(groups) > 1:
                groups.pop()
            elif token == "$":
                groups[-1] = (zero, not in_text)
            elif token in _SWITCHES:
                groups[-1] = (_ZEROS[token], in_text)
            is_digit = token in "0123456789"
            adapted.append(chr(ord(zero) + int(token)) if is_digit else token)
            previous = previous if token == " " else token
    return written(adapted), foreign


@cache
def _is_foreign(token: str) -> bool:
    if token.isascii() or len(token) > 1:
        return False
    return any(warning["rule"] == "E-REC-8" for warning in mathra.render(token)["warnings"])


def _stand_in(letters: str, foreign: list[str], in_text: bool) -> list[str]:
    if letters not in foreign:
        foreign.append(letters)
    width = sum(1 if east_asian_width(letter) in "WF" else _NARROW_LETTER for letter in letters)
    rule = _STAND_IN % (foreign.index(letters), width)
    return tokenise(f"${rule}$" if in_text else f"{{{rule}}}")


def _as_text(rule: re.Match[str], foreign: list[str]) -> str:
    x, bottom, width, size = map(float, rule.groups()[:4])
    place = f"translate({x + width / 2:g} {bottom + _BASELINE * size:g}) scale(1 -1)"
    return (
        f'<text transform="{place}" font-size="{size:g}" font-family="Labpress Serif,serif" '
        f'text-anchor="middle">{html.escape(foreign[int(rule[5], 16)])}</text>'
    )
