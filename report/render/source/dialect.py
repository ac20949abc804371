"""Jinja as report templates speak it: values stay text, and solutions stay out of handouts."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from types import CodeType
from typing import Any

import jinja2
from jinja2 import nodes, pass_context
from jinja2.ext import Extension
from jinja2.lexer import Lexer
from jinja2.parser import Parser
from jinja2.runtime import Context
from markupsafe import Markup

from report.errors import InputError
from report.render.language.language import Language
from report.render.language.values import Exact
from report.render.source import front_matter, marks, tracing
from report.render.source.lexer import ProseLexer
from report.render.source.literal import literal
from report.render.source.passages import Passage, Place
from report.render.source.templates import FOLDER, Environment, Undefined

MOST_ANSWER_LINES = 200
_CAPTIONED = ("figure", "table", "listing")


class Prose(Environment):
    """The templates of one document, all of which see its `names`."""

    def __init__(self, language: Language, names: Mapping[str, Any]) -> None:
        super().__init__(extensions=[Solution], finalize=_finalize, optimized=False)
        self.language = language
        self.filters |= {name: _at_run_time(call) for name, call in language.filters.items()}
        self.filters["literal"] = _finalize
        self.filters["round"] = _marking_rounded(self.filters["round"])
        names = {"ref": ref, "total_points": total_points, "answer_lines": answer_lines, **names}
        self.globals |= names
        self.undefined = partial(_undefined_among, names)  # type: ignore[assignment]

    def passage(self, name: str) -> Passage:
        return tracing.passage(self.get_template(name).render(), Place(FOLDER + name, 1))

    def fill(self, text: str, place: Place) -> Passage:
        """Jinja in a setting of the front matter, with its errors at that line."""
        code = self.compiled(place.source.removeprefix(FOLDER), "\n" * (place.line - 1) + text)
        output = jinja2.Template.from_code(self, code, self.make_globals(None)).render()
        return Passage.at(tracing.untraced(output).strip(), place)

    def compiled(self, name: str, source: str) -> CodeType:
        return Environment.compiled(_compiler(), name, front_matter.blanked(source))

    @cached_property
    def lexer(self) -> Lexer:
        return ProseLexer(self)

    def rewrite(self, tree: nodes.Template, label: str) -> nodes.Template:
        _mark_captions(tree)
        tracing.trace(tree, label)
        tree.set_environment(self)
        return tree


@cache
def _compiler() -> Prose:
    """Compiled code is the same for every document, so a worker can keep it."""
    return Prose(Language(), {})


def compile_ahead(name: str) -> None:
    _compiler().get_template(name)


def ref(name: str) -> Markup:
    return marks.mark("reference", name)


def total_points() -> Markup:
    return marks.mark("total")


def answer_lines(count: int) -> Markup:
    if type(count) is not int or not 0 <= count <= MOST_ANSWER_LINES:
        raise InputError(f"Give the lines for an answer as a number up to {MOST_ANSWER_LINES}.")
    return marks.block("room", count)


class Solution(Extension):
    """{% solution %}: in a handout the body is not even evaluated, so nothing in it can leak."""

    tags = {"solution"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        room: list[nodes.Node] = []
        if parser.stream.skip_if("name:lines"):
            parser.stream.expect("assign")
            room.append(nodes.Output([self.call_method("_room", [parser.parse_expression()])]))
        body = parser.parse_statements(("name:endsolution",), drop_needle=True)
        choice = nodes.If(self.call_method("_is_hidden"), room, [], [nodes.Scope(body)])
        return choice.set_lineno(line)

    def _is_hidden(self) -> bool:
        return bool(self.environment.globals["handout"])

    _room = staticmethod(answer_lines)


def _undefined_among(names: Mapping[str, Any], hint: str | None = None, **about: Any) -> Undefined:
    """A name that belongs to no object is compared with those that the template can see."""
    about.setdefault("obj", names)
    return Undefined(hint, **about)


@pass_context  # without it, Jinja would turn constants to text before this saw them
def _finalize(context: Context, value: object) -> Markup:
    assert isinstance(context.environment, Prose)
    return literal(value, context.environment.language)


def _at_run_time(call: Callable[..., str]) -> Callable[..., str]:
    """Or else Jinja would apply a filter to constants as it compiles, in the wrong language."""
    return pass_context(lambda _, /, *arguments, **named: call(*arguments, **named))


def _marking_rounded(round_filter: Callable[..., Any]) -> Callable[..., Any]:
    def rounded(value: Any, precision: int = 0, method: str = "common") -> Any:
        result = round_filter(value, precision, method)
        return Exact(result) if precision > 0 else int(result)

    return rounded


def _mark_captions(tree: nodes.Template) -> None:
    """In a caption or a column head, what the author typed is Markdown and values are text."""
    for call in tree.find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name in _CAPTIONED:
            call.args[1:] = map(_as_markdown, call.args[1:])
            for keyword in call.kwargs:
                if keyword.key == "caption":
                    keyword.value = _as_markdown(keyword.value)
                elif keyword.key in ("columns", "captions"):
                    for pair in keyword.value.find_all(nodes.Pair):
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
