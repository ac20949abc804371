"""Markdown rules inside a line, beyond CommonMark's."""

from collections.abc import Callable

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from report.render.source import marks
from report.render.source.inlines import citations, latex, pandoc, typography
from report.render.source.inlines.cursor import Cursor

Rules = dict[str, list[Callable[[Cursor], bool]]]
"""By the character at which they start."""


def _mark(cursor: Cursor) -> bool:
    found = cursor.match(marks.MARK)
    return found is not None and cursor.take("marked", found.end())


_BEFORE_ESCAPES: Rules = {
    marks.OPEN: [_mark],
    "\\": [latex.bookdown, latex.accent, latex.word, latex.command, latex.unknown_word],
}
_AFTER_LINKS: Rules = {
    "~": [latex.tie, pandoc.script],
    "^": [pandoc.inline_note, pandoc.script],
    "[": [pandoc.note, pandoc.span, citations.bracketed],
    "{": [pandoc.shortcode, pandoc.attributes, pandoc.raw, latex.switch],
    "@": [citations.narrative],
    "-": [citations.narrative],
}
_TYPOGRAPHY: Rules = {
    "-": [typography.dash],
    "\\": [typography.space, typography.line_end],
    "~": [typography.tie],
}


def plugin(markdown: MarkdownIt) -> None:
    markdown.inline.add_terminator_char(marks.OPEN)
    markdown.inline.ruler.before("escape", "before_escapes", _first_of(_BEFORE_ESCAPES))
    markdown.inline.ruler.after("image", "after_links", _first_of(_AFTER_LINKS))


def typography_plugin(markdown: MarkdownIt) -> None:
    markdown.inline.ruler.before("escape", "typography", _first_of(_TYPOGRAPHY))


def _first_of(rules: Rules) -> Callable[[StateInline, bool], bool]:
    def rule(state: StateInline, silent: bool) -> bool:
        return any(one(Cursor(state, silent)) for one in rules.get(state.src[state.pos], ()))

    return rule
