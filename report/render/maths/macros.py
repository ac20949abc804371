"""The commands that a document defines for its formulas."""

from dataclasses import dataclass

from report.render.maths.tokens import (
    FormulaError,
    Reader,
    Tokens,
    braced,
    is_command,
    tokenise,
    written,
)

MAX_TOKENS = 200_000

_ACCENTS = "hat widehat tilde widetilde bar overline underline vec dot ddot check breve acute grave"
_ALPHABETS = (
    "mathbf mathbb mathbbm mathds mathcal mathscr mathfrak mathrm mathsf mathtt mathit "
    "boldsymbol bm pmb text"
)
_ARGUMENT_COUNTS = {f"\\{name}": 1 for name in f"{_ACCENTS} {_ALPHABETS} sqrt".split()} | {
    f"\\{name}": 2 for name in ("frac", "dfrac", "tfrac", "binom")
}
# What MathJax, KaTeX or a common package knows, and the engine does not.
_USUAL = r"""
    \def\R{\mathbb R} \def\N{\mathbb N} \def\Z{\mathbb Z} \def\Bbb{\mathbb} \def\bold{\mathbf}
    \def\xspace{} \def\qedhere{} \def\noindent{} \def\makeatletter{} \def\makeatother{}
    \newcommand\usepackage[2][]{} \def\require#1{} \def\ensuremath#1{{#1}}
"""
# Marks a token that \let has fixed, so that a later definition of its name leaves it alone.
_FIXED = "\\ fixed"


@dataclass(frozen=True)
class _Macro:
    body: Tokens
    arguments: int = 0
    default: Tokens | None = None  # if there is one, the first argument is optional
    has_starred_form: bool = False


class Macros:
    """One document's definitions, which grow as its formulas are read."""

    def __init__(self) -> None:
        self._known: dict[str, _Macro] = {}
        self.expand(tokenise(_USUAL))
        self._usual = set(self._known)

    def expand(self, tokens: Tokens) -> list[str]:
        """These tokens with each definition learnt and taken out, and each use replaced."""
        reader, expanded, work = Reader(tokens), [], 0
        for token in reader:
            if token == _FIXED:
                expanded.append(reader.token(token))
            elif token in self._known:
                reader.put_back(replacement := self._replacement(token, reader))
                work += len(replacement)
            elif not self._define(token, reader):
                expanded.append(token)
                if token in _ARGUMENT_COUNTS and reader.peek() != "[":
                    reader.put_back(arguments := self._arguments(token, reader))
                    work += len(arguments)
            if (work := work + 1) > MAX_TOKENS:
                raise FormulaError("it is too long, or a macro in it uses itself without end")
        return expanded

    def _replacement(self, name: str, reader: Reader) -> list[str]:
        macro, values = self._known[name], list[Tokens]()
        if macro.has_starred_form:
            reader.skip("*")
        if macro.default is not None:
            given = reader.option(name)
            values.append(macro.default if given is None else given)
        values += [reader.argument(name) for _ in range(macro.arguments - len(values))]
        numbered = {str(number): value for number, value in enumerate(values, 1)} | {"#": ["#"]}
        body, replacement = Reader(macro.body), list[str]()
        for token in body:
            is_parameter = token == "#" and body.peek() in numbered
            replacement += numbered[body.token(name)] if is_parameter else [token]
        return replacement

    def _arguments(self, name: str, reader: Reader) -> list[str]:
        r"""Each in braces, so that `\hat\w` and `\hat\mathbf w` cover what they stand before."""
        macro = self._known.get(name)
        count = macro.arguments if macro else _ARGUMENT_COUNTS.get(name, 0)
        arguments = []
        for _ in range(count):
            following = reader.peek()
            argument = reader.argument(name)
            if is_command(following):
                argument += self._arguments(following, reader)
            arguments += braced(argument)
        return arguments

    def _define(self, command: str, reader: Reader) -> bool:
        match command[1:]:
            case "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand":
                reader.skip("*")
                name, macro = _name(command, reader), _as_in_latex(command, reader)
                if command == r"\providecommand" and name in self._known.keys() - self._usual:
                    return True
            case "def" | "gdef":
                name, macro = _name(command, reader), _as_in_tex(command, reader)
            case "let":
                name = _name(command, reader)
                reader.skip("=")
                other = reader.token(command)
                macro = self._known.get(other) or _Macro([_FIXED, other])
            case "DeclareMathOperator":
                operator = [r"\operatorname", *"*" * reader.skip("*")]
                name = _name(command, reader)
                macro = _Macro([*operator, *braced(reader.argument(command))])
            case "DeclarePairedDelimiter":
                name = _name(command, reader)
                left, right = reader.argument(command), reader.argument(command)
                body = [r"\left", *left, "#", "2", r"\right", *right]
                macro = _Macro(body, 2, default=[], has_starred_form=True)
            case _:
                return False
        self._known[name] = macro
        return True


def _name(command: str, reader: Reader) -> str:
    name = written(reader.argument(command)).strip()
    if not name.startswith("\\") or len(tokenise(name)) != 1:
        raise FormulaError(f'{command} needs a name such as \\w, and got "{name}"')
    return name


def _as_in_latex(command: str, reader: Reader) -> _Macro:
    count = written(reader.option(command) or "0").strip()
    if count not in set("0123456789"):
        raise FormulaError(f'{command} takes 0 to 9 arguments, not "{count}"')
    default = reader.option(command)
    return _Macro(reader.argument(command), int(count), default)


def _as_in_tex(command: str, reader: Reader) -> _Macro:
    count = 0
    while reader.skip("#"):
        reader.token(command)
        count += 1
    if reader.peek() != "{":
        raise FormulaError(f"{command} takes only plain parameters, as in \\def\\f#1#2{{...}}")
    return _Macro(reader.argument(command), count)
