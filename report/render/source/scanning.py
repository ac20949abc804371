"""Sets formulas and comments aside before Markdown can take them for lists, cells or emphasis."""

import re
from dataclasses import dataclass

from report.render.maths.tex import ENVIRONMENTS
from report.render.source import marks, money, spellings
from report.render.source.literal import literal
from report.render.source.passages import Passage

LONGEST_SPAN = 50_000
"""Characters in one formula or one piece of inline code."""

_IN_PARAGRAPH = r"(?:(?!\n[ \t>]*\n|<!--)[\s\S])"
_OPENING = re.compile(
    spellings.OPENINGS
    + r"""
    | (?P<fence>^(?:[ \t>]|[-*+]\ |\d+[.)]\ )*+(?P<bar>`{3,}+(?![^\n]*`)|~{3,}+))
    | (?P<code>`++)
    | (?P<comment><!--)
    | (?P<verbatim><(?P<element>(?i:pre|code|script|style))\b)
    | (?P<spaced>\]\((?P<file>(?=[^)\n]*\ )(?:[^()<>"$\n]|\([^()\n]*\)){1,255}?\.[a-zA-Z]{2,5})\))
    | (?P<address>\]\([^\s()]*+\)|https?://[^\s<>|`]++)
    | (?P<dollars>\$\$)
    | (?P<dollar>\$)
    | (?P<bracket>\\\\?[(\[])
    | (?P<environment>\\begin\{(?P<name>\w+\*?)\})
    | (?P<definition>^[ \t]*\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|def\\))
    | (?P<escape>\\[^\n])
    """,
    re.MULTILINE | re.VERBOSE,
)
_TO_DOLLAR = re.compile(
    rf"((?:\\(?:text\w*|mbox)\{{[^{{}}]*\}}|\\[^\n]|(?![$`]|\n[ \t]*[-*+#|] ){_IN_PARAGRAPH})++)\$"
)
_TO_DOLLARS = re.compile(rf"((?:\\[^\n]|(?!\$\$){_IN_PARAGRAPH})++)\$\$")
_NAME = re.compile(r"[ \t]*\((?P<name>[^()$\n]+)\)[ \t]*$", re.MULTILINE)
_PANDOC_NAME = re.compile(r"\s?[ \t]*\{\s*#(?P<name>[^\s{}]+)\s*\}")
_BRACE_OR_LINE_END = re.compile(r"\\.|[{}\n]")
_CONTAINER = re.compile(r"(?:[ \t>]|[-*+] |\d+[.)] )*")


@dataclass(frozen=True)
class Formula:
    """A formula as its mark holds it, taken apart."""

    tex: str
    name: str = ""


@dataclass(frozen=True)
class _Span:
    end: int
    replacement: str | None = None


def set_aside(passage: Passage) -> Passage:
    return _Scanner(passage).scan()


def is_environment(latex: str) -> bool:
    """Whether it opens as a formula does, with \\begin{align} or the like."""
    opening = _OPENING.match(latex.lstrip())
    return opening is not None and opening["name"] in ENVIRONMENTS


def read_formula(written: str) -> Formula:
    written = re.sub(spellings.BOOKDOWN_LABEL, r"\\label{\g<label>}", written)
    if written.startswith("$$"):
        tex, _, after = written[2:].rpartition("$$")
        named = _NAME.match(after) or _PANDOC_NAME.match(after)
        return Formula(tex, "-".join(named["name"].split()) if named else "")
    delimiter = re.match(r"\$|\\\\?[(\[]", written)
    return Formula(written[delimiter.end() : -delimiter.end()] if delimiter else written)


class _Scanner:
    """Reads from left to right, as the first delimiter decides what the next ones mean."""

    def __init__(self, passage: Passage) -> None:
        self._passage, self._text = passage, passage.text
        self._line = 0

    def scan(self) -> Passage:
        pieces, joined_lines, at = [], set[int](), 0
        while opening := _OPENING.search(self._text, at):
            self._line += self._text.count("\n", at, opening.start())
            span = self._span(opening) or _Span(opening.end())
            written = self._text[opening.start() : span.end]
            pieces += [self._text[at : opening.start()], span.replacement or written]
            first, self._line = self._line, self._line + written.count("\n")
            if "\n" not in pieces[-1]:
                joined_lines.update(range(first + 1, self._line + 1))
            at = span.end
        places = [place for n, place in enumerate(self._passage.places) if n not in joined_lines]
        return Passage("".join(pieces) + self._text[at:], places)

    def _span(self, opening: re.Match[str]) -> _Span | None:
        match opening.lastgroup:
            case "fence":
                return self._fence(opening)
            case "code":
                return self._code(opening)
            case "comment":
                return self._comment(opening)
            case "verbatim":
                closing = self._find(f"(?i)</{opening['element']}>", opening)
                return closing and _Span(closing.end())
            case "spaced":
                return _Span(opening.end(), f"](<{opening['file']}>)")
            case "dollars":
                return self._dollars(opening)
            case "dollar":
                return self._dollar(opening)
            case "bracket":
                return self._bracket(opening)
            case "environment" if opening["name"] in ENVIRONMENTS:
                return self._environment(opening)
            case "definition":
                return self._definition(opening)
            case "tex_quote":
                inside = Passage.at(opening["quoted"], self._passage.place_of(self._line))
                return _Span(opening.end(), spellings.quoted(opening, set_aside(inside).text))
            case kind if kind in spellings.REFUSALS:
                self._object(spellings.REFUSALS[kind])
        return _Span(opening.end(), spellings.respelt(opening))

    def _fence(self, opening: re.Match[str]) -> _Span:
        closing = re.compile(rf"\n[ \t>]*{opening['bar']}+[ \t]*$", re.MULTILINE)
        found = closing.search(self._text, opening.end())
        return _Span(found.end() if found else len(self._text))

    def _code(self, opening: re.Match[str]) -> _Span | None:
        closing = self._find(rf"(?P<code>(?<!`){opening[0]}(?!`))|\n[ \t>]*\n", opening)
        if not closing or not closing["code"]:
            return None
        # A bar in code parts no cells.
        code = self._text[opening.start() : closing.end()]
        if opening[0] == "`":
            self._refuse_code_to_run(code)
        return _Span(closing.end(), re.sub(r"(?<!\\)\|", literal("|"), code))

    def _comment(self, opening: re.Match[str]) -> _Span:
        end = self._text.find("-->", opening.start() + len("<!"))
        if end < 0:
            self._object("This comment has no closing -->, so it hides all that follows.")
        return self._marked("comment", opening, end + len("-->") if end >= 0 else len(self._text))

    def _dollars(self, opening: re.Match[str]) -> _Span | None:
        starts_line = _CONTAINER.fullmatch(self._line_before(opening))
        found = _TO_DOLLARS.match(self._text, opening.end(), opening.end() + LONGEST_SPAN)
        if not found:
            if starts_line and not self._text.startswith("$", opening.end()):
                self._object("Bad formula: $$ is not closed before the next empty line.")
            return None
        named = _PANDOC_NAME.match(self._text, found.end())
        if starts_line and not self._passage.is_cell:
            named = named or _NAME.match(self._text, found.end())
        return self._marked("display", opening, (named or found).end())

    def _dollar(self, opening: re.Match[str]) -> _Span | None:
        start = opening.start()
        found = _TO_DOLLAR.match(self._text, opening.end(), start + LONGEST_SPAN)
        if not found:
            return None
        before = self._text[max(start - money.REACH, 0) : start]
        after = self._text[found.end() : found.end() + money.REACH]
        is_formula = money.is_formula_between_dollars(before, found[1], after)
        return self._marked("formula", opening, found.end()) if is_formula else None

    def _bracket(self, opening: re.Match[str]) -> _Span | None:
        escape, bracket = opening[0][:-1], opening[0][-1]
        mate = re.escape(escape + {"(": ")", "[": "]"}[bracket])
        closing = self._find(rf"(?P<mate>{mate})|(?<!\\){re.escape(opening[0])}|\n\n|<!--", opening)
        if not closing or not closing["mate"]:
            return None
        inside = self._text[opening.end() : closing.start()]
        if not money.is_formula_between_brackets(bracket, inside):
            return None
        return self._marked("formula" if bracket == "(" else "display", opening, closing.end())

    def _environment(self, opening: re.Match[str]) -> _Span | None:
        ending = rf"\end{{{opening['name']}}}"
        if closing := self._find(re.escape(ending), opening):
            return self._marked("display", opening, closing.end())
        self._object(f"Bad formula: {opening[0]} has no {ending}.")
        return None

    def _definition(self, opening: re.Match[str]) -> _Span:
        """It ends with the first line that leaves no brace open."""
        depth = 0
        for sign in _BRACE_OR_LINE_END.finditer(self._text, opening.end()):
            depth += {"{": 1, "}": -1}.get(sign[0], 0)
            if sign[0] == "\n" and depth <= 0:
                return self._marked("display", opening, sign.start())
        return self._marked("display", opening, len(self._text))

    def _marked(self, kind: str, opening: re.Match[str], end: int) -> _Span:
        written = self._text[opening.start() : end]
        if kind != "comment":
            self._refuse_code_to_run(written)
        if "\n" in written and self._line_before(opening).lstrip().startswith(">"):
            written = re.sub(r"\n[ \t]*>[ >]*", "\n", written)
        return _Span(end, str(marks.mark(kind, written)))

    def _refuse_code_to_run(self, written: str) -> None:
        """A notebook has a warning of its own."""
        if not self._passage.is_cell and (found := spellings.CODE_TO_RUN.search(written)):
            self._object(
                f"labpress does not run {found[0]}. Show a result with {{{{ results.name }}}}, "
                "or show the code between double backticks."
            )

    def _find(self, pattern: str, opening: re.Match[str]) -> re.Match[str] | None:
        return re.compile(pattern).search(self._text, opening.end(), opening.end() + LONGEST_SPAN)

    def _line_before(self, opening: re.Match[str]) -> str:
        return self._text[self._text.rfind("\n", 0, opening.start()) + 1 : opening.start()]

    def _object(self, problem: str) -> None:
        self._passage.place_of(self._line).object_to(problem)
