"""Markdown rules for lines that stand alone: marks, the edges of divisions, and page breaks."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from report.render.source import marks
from report.render.source.attributes import ATTRIBUTES, Attributes, read_attributes

THEOREMS = {
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "cnj": "conjecture",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
    "rem": "remark",
    "alg": "algorithm",
    "nte": "note",
}
"""The kinds of division that are numbered, by the prefix that Quarto gives their names."""

_KINDS_IN_LATEX = "|".join([*THEOREMS.values(), "proof", "solution", "question", "abstract"])
_INTERRUPTS = ["paragraph", "reference", "blockquote", "list"]
_LINES = {
    "marked": rf"(?={marks.OPEN}(?:display|comment|exhibit|room)/){marks.MARK.pattern}",
    "division_end": rf":{{3,}}|\\end\{{(?:{_KINDS_IN_LATEX})\}}",
    "division_start": r":{3,}+ *+(?P<kind>[\w-]++)? *+(?P<rest>.*)",
    "environment_start": rf"\\begin\{{(?P<kind>{_KINDS_IN_LATEX})\}}(?:\[(?P<title>.*)\])?"
    r" *(?:\\label\{(?P<name>[^{}]*)\})?",
    "page_break": r"\\(?:newpage|pagebreak|clearpage)(?:\{\})?|\{\{< *pagebreak *>\}\}",
    "foreign_table": r"\+(?:[-=:]{3,}\+)+|(?=.*-{4})-{3,}(?: +-{3,})+",
    "appendix": r"\\appendix|#+ +\(APPENDIX\).*",
    "table_caption": r"(?:Table)?: +(?P<caption>.*\{ *#(?:tbl|tab)[-:].*\})",
}
_SECTION = re.compile(
    r"\\(?P<depth>(?:sub){0,2})section(?P<star>\*?)\{(?P<title>.*?)\}(?P<label> *\\label\{.*\})?"
)


def plugin(markdown: MarkdownIt) -> None:
    markdown.block.ruler.before("fence", "section", _section, {"alt": _INTERRUPTS})
    markdown.block.ruler.before("fence", "table_end", _table_end, {"alt": _INTERRUPTS})
    for kind, pattern in _LINES.items():
        rule = _whole_line(kind, re.compile(pattern))
        markdown.block.ruler.before("fence", kind, rule, {"alt": _INTERRUPTS})


def _whole_line(
    kind: str, pattern: re.Pattern[str]
) -> Callable[[StateBlock, int, int, bool], bool]:
    def rule(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
        found = pattern.fullmatch(_line(state, line))
        if found and not silent:
            token = state.push(kind, "", 0)
            token.content, token.map, token.meta = found[0], [line, line + 1], found.groupdict()
            state.line = line + 1
        return bool(found)

    return rule


def _section(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """LaTeX's \\section{Title}, as the tokens of ## Title."""
    found = _SECTION.fullmatch(_line(state, line))
    if found and not silent:
        tag, state.line = f"h{2 + found['depth'].count('sub')}", line + 1
        state.push("heading_open", tag, 1).map = [line, line + 1]
        label, unnumbered = (found["label"] or "").strip(), " {-}" if found["star"] else ""
        state.push("inline", "", 0).content = found["title"] + label + unnumbered
        state.push("heading_close", tag, -1)
    return bool(found)


def _table_end(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """A caption right below a table is no row of it."""
    is_in_table = silent and state.parentType == "table"
    return is_in_table and _line(state, line).startswith((": ", "Table: "))


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()


def division_attributes(kind: str | None, rest: str) -> Attributes:
    """From the line `::: kind Title {attributes}`, each part of which may be missing."""
    found = ATTRIBUTES.search(rest)
    written = read_attributes(found[0]) if found else Attributes()
    title = (rest.replace(found[0], "") if found else rest).strip(" :")
    classes = (kind, *written.classes) if kind else written.classes
    return Attributes(written.id, classes, ({"title": title} if title else {}) | written.values)
