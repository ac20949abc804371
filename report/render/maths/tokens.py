"""TeX as a list of tokens, and the few ways to take such a list apart."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

Tokens = Sequence[str]

_MAX_DEPTH = 64
_TOKEN = re.compile(r"\\(?:begin|end)\{[a-zA-Z]+\*?\}|\\[a-zA-Z]+|\\.|\s+|.", re.DOTALL)
_BEFORE_NAME = re.compile(r"(?<=\\begin)\s+(?=\{)|(?<=\\end)\s+(?=\{)")
# LaTeX would also drop the ends of "5% of n" and "i % 2", which nobody who types them means.
_COMMENT = re.compile(
    r"(\\.)|(?<!\d)(?<!\d )%(?:.*\n[ \t]*|.*[a-zA-Z]{3}.*)|^[ \t]*%.*", re.MULTILINE
)


class FormulaError(ValueError):
    """A formula cannot be drawn. Whoever knows its file and line adds them."""


def tokenise(tex: str) -> list[str]:
    tex = _BEFORE_NAME.sub("", _COMMENT.sub(lambda found: found[1] or "", tex))
    tokens = (" " if token.isspace() else token for token in _TOKEN.findall(tex))
    return ["~" if token.rstrip() == "\\" else token for token in tokens]  # "\ " survives no strip


def written(tokens: Tokens) -> str:
    """The TeX for these tokens, with a space where a command would run into a letter."""
    return "".join(
        f"{token} " if is_command(token) and following[:1].isalpha() else token
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False)
    )


def is_command(token: str) -> bool:
    return token.startswith("\\") and token[1:].isalpha()


def is_blank(tokens: Tokens) -> bool:
    return all(token == " " for token in tokens)


def braced(tokens: Iterable[str]) -> list[str]:
    return ["{", *tokens, "}"]


def outermost(tokens: Tokens) -> Iterator[int]:
    """The positions that are in no group, environment or pair of `\\left` and `\\right`."""
    depth = 0
    for at, token in enumerate(tokens):
        if token in ("{", r"\left") or token.startswith(r"\begin{"):
            depth += 1
        elif token in ("}", r"\right") or token.startswith(r"\end{"):
            depth -= 1
        elif depth == 0:
            yield at


def split(tokens: Tokens, separators: Collection[str]) -> list[Tokens]:
    cuts = [at for at in outermost(tokens) if tokens[at] in separators]
    return [tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


class Reader:
    """Tokens taken from the front, as TeX takes them."""

    def __init__(self, tokens: Tokens) -> None:
        self._reversed = list(reversed(tokens))

    def __iter__(self) -> Iterator[str]:
        while self._reversed:
            yield self._reversed.pop()

    def put_back(self, tokens: Tokens) -> None:
        self._reversed += reversed(tokens)

    def peek(self) -> str:
        """The next token that is not a space, or "" at the end."""
        return next((token for token in reversed(self._reversed) if token != " "), "")

    def token(self, command: str) -> str:
        for token in self:
            if token != " ":
                return token
        raise FormulaError(f"{command} lacks an argument")

    def skip(self, token: str) -> bool:
        return self.peek() == token and bool(self.token(token))

    def argument(self, command: str) -> list[str]:
        first = self.token(command)
        if first == "}":
            raise FormulaError(f"{command} lacks an argument")
        return self._up_to("}", command) if first == "{" else [first]

    def option(self, command: str) -> list[str] | None:
        return self._up_to("]", command) if self.skip("[") else None

    def _up_to(self, closing: str, command: str) -> list[str]:
        taken: list[str] = []
        depth = 0
        for token in self:
            if token == closing and depth == 0:
                return taken
            depth += (token == "{") - (token == "}")
            if depth > _MAX_DEPTH:
                raise FormulaError("it is nested too deeply")
            taken.append(token)
        raise FormulaError(f"the argument of {command} has no closing {closing}")
