"""Jinja's lexer, taught to leave alone the braces of LaTeX and Pandoc, and Markdown's line ends."""

import re
from collections.abc import Iterator

from jinja2.lexer import Lexer

_MATHS = re.compile(
    r"""
      \$\$ (?:(?!\n\n).)+? \$\$
    | \$ (?!\s) [^$\n]+? (?<![\s\\]) \$ (?!\d)
    | \$ [^$\n\\]* \\[a-zA-Z] [^$\n]* \$
    | \\\( (?:(?!\\\()[^\n])+? \\\)
    | (?<!\\) \\\[ (?:(?!\n\n|(?<!\\)\\\[).)+? \\\]
    """,
    re.DOTALL | re.VERBOSE,
)
_LATEX = re.compile(
    rf"""{_MATHS.pattern}
    | \\begin\{{(?P<name>\w+\*?)\}} (?:(?!\n\n|\\begin\{{(?P=name)\}}).)+? \\end\{{(?P=name)\}}
    | \\(?:(?:re)?newcommand|def) \b [^\n]+
    """,
    re.DOTALL | re.VERBOSE,
)
# Inside LaTeX, these openings are Jinja's. Every other {{, {% and {# is LaTeX's.
_JINJA_OR_LATEX = re.compile(
    r"(?P<jinja>\{\{(?:-?\s|results\b|params\b)|(?<![\w^}])\{\{[A-Za-z_]\w*(?:[.|\[]|\}\})"
    r"|\{%[-+]?\s*(?:if|elif|else|for|set|raw|solution|call|end\w+)\b|\{#\s)|\{(?=[{%#])"
)
# Pandoc's {#name .class}, which unlike a comment has no closing #, and Quarto's {{< name >}}.
_PANDOC = re.compile(r"\{(?=\#\w(?:[^{}#\n]|\{\{[^{}\n]*\}\})*\}|\{<)")
_WEDGE = "\U000f1000"


class ProseLexer(Lexer):
    def tokeniter(
        self, source: str, name: str | None, filename: str | None = None, state: str | None = None
    ) -> Iterator[tuple[int, str, str]]:
        line_has_output = False
        source = _PANDOC.sub("{" + _WEDGE, _LATEX.sub(_part_braces, source))
        for line, kind, text in super().tokeniter(source, name, filename, state):
            if kind == "string":  # "$\theta$" holds no tab
                text = _MATHS.sub(lambda maths: re.sub(r"\\\\?", r"\\\\", maths[0]), text)
            yield line, kind, text.replace(_WEDGE, "")
            # Markdown lives by its line ends, so only a line of nothing but tags loses its own.
            if kind == "data":
                *ended, rest = text.split("\n")
                line_has_output = bool(rest.strip()) or (line_has_output and not ended)
            elif kind == "variable_end":
                line_has_output = True
            elif kind.endswith("_end") and text.endswith("\n"):
                if line_has_output and not text.startswith("-"):
                    yield line, "data", "\n"
                line_has_output = False


def _part_braces(latex: re.Match[str]) -> str:
    return _JINJA_OR_LATEX.sub(lambda found: found["jinja"] or "{" + _WEDGE, latex[0])
