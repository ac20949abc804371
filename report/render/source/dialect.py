"""Jinja as report templates speak it: at ease with LaTeX and Markdown, and with solutions."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from jinja2 import nodes, pass_context
from jinja2.ext import Extension
from jinja2.lexer import Lexer
from jinja2.parser import Parser
from markupsafe import Markup

from report.render.language import numbers
from report.render.source.literal import literal
from report.render.source.templates import Environment, names

_MATHS = re.compile(r"\$\$(?:(?!\n\n).)+?\$\$|\$(?!\s)[^$\n]+?(?<![\s\\])\$(?!\d)", re.DOTALL)
# Inside maths, these openings are Jinja's. Every other {{, {% and {# is LaTeX.
_JINJA_OR_LATEX = re.compile(
    r"(?P<jinja>\{\{(?:-?\s|results\b|params\b)|(?<![\w^}])\{\{[A-Za-z_]\w*(?:[.|\[]|\}\})"
    r"|\{%[-+]?\s*(?:if|elif|else|for|set|raw|solution|call|end\w+)\b|\{#\s)|\{(?=[{%#])"
)
_WEDGE = "\U000f1000"
_CAPTIONED = ("figure", "table", "listing")


class _Lexer(Lexer):
    def tokeniter(
        self, source: str, name: str | None, filename: str | None = None, state: str | None = None
    ) -> Iterator[tuple[int, str, str]]:
        line_has_output = False
        source = _MATHS.sub(_part_braces, source)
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


def _part_braces(maths: re.Match[str]) -> str:
    return _JINJA_OR_LATEX.sub(lambda found: found["jinja"] or "{" + _WEDGE, maths[0])


class Solution(Extension):
    """{% solution %}: in a handout the body is not even evaluated, so nothing in it can leak."""

    tags = {"solution"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endsolution",), drop_needle=True)
        return nodes.CallBlock(self.call_method("_render"), [], [], body).set_lineno(line)

    def _render(self, caller: Callable[[], str]) -> str:
        return "" if names["handout"] else caller()


@pass_context  # without it, Jinja would turn constants to text before this saw them
def _finalize(_context: object, value: object) -> Markup:
    return literal(value)


class Prose(Environment):
    def __init__(self) -> None:
        super().__init__(extensions=[Solution], finalize=_finalize)
        self.filters |= {
            "literal": literal,
            "number": numbers.number,
            "percent": numbers.percent,
            "listed": numbers.listed,
            "counted": numbers.counted,
            "round": _marking_rounded(self.filters["round"]),
        }

    @cached_property
    def lexer(self) -> Lexer:
        return _Lexer(self)

    def rewrite(self, tree: nodes.Template) -> nodes.Template:
        """In a caption or a column head, what the author typed is Markdown and values are text."""
        for call in tree.find_all(nodes.Call):
            if isinstance(call.node, nodes.Name) and call.node.name in _CAPTIONED:
                call.args[1:] = map(_as_markdown, call.args[1:])
                for keyword in call.kwargs:
                    if keyword.key == "caption":
                        keyword.value = _as_markdown(keyword.value)
                    elif keyword.key == "columns":
                        _mark_heads(keyword.value)
        tree.set_environment(self)
        return tree


def _mark_heads(columns: nodes.Expr) -> None:
    for pair in columns.find_all(nodes.Pair):
        pair.value = _as_markdown(pair.value)


def _as_markdown(node: nodes.Expr) -> nodes.Expr:
    marked: nodes.Expr
    match node:
        case nodes.Const(value=str()):
            marked = nodes.MarkSafe(node)
        case nodes.Concat():
            marked = nodes.Concat([*map(_as_markdown, node.nodes)])
        case nodes.Add(left=nodes.Const(value=str())) | nodes.Add(right=nodes.Const(value=str())):
            marked = nodes.Concat([_as_markdown(node.left), _as_markdown(node.right)])
        case nodes.CondExpr():
            otherwise = _as_markdown(node.expr2 or nodes.Const(""))
            marked = nodes.CondExpr(node.test, _as_markdown(node.expr1), otherwise)
        case _:
            marked = nodes.Filter(node, "literal", [], [], None, None)
    marked.set_lineno(node.lineno)
    return marked


def _marking_rounded(round_filter: Callable[..., Any]) -> Callable[..., Any]:
    def rounded(value: Any, precision: int = 0, method: str = "common") -> Any:
        result = round_filter(value, precision, method)
        return numbers.Rounded(result) if precision > 0 else int(result)

    return rounded
