"""Where the parser stands in a line, and the tokens that a rule can make there."""

import re
from dataclasses import dataclass

from markdown_it.rules_inline import StateInline

from report.render.source.attributes import Attributes

DEEPEST_PAIRS = 5
"""Brackets within brackets. The limit keeps a long run of open ones quick to refuse."""
LONGEST_WORD = 200


def _balanced(opening: str, closing: str) -> re.Pattern[str]:
    pattern = "(?!)"
    for _ in range(DEEPEST_PAIRS):
        pattern = rf"\{opening}(?:[^\{opening}\{closing}\\]|\\.|{pattern})*+\{closing}"
    return re.compile(pattern, re.DOTALL)


BRACES, BRACKETS = _balanced("{", "}"), _balanced("[", "]")


@dataclass(frozen=True)
class Cursor:
    state: StateInline
    is_looking_ahead: bool
    """The parser only wants to know how far a rule reaches, so no token is made."""

    @property
    def word_before(self) -> str:
        """All since the last space."""
        at = self.state.pos
        return self.state.src[max(at - LONGEST_WORD, 0) : at].replace("\n", " ").rpartition(" ")[2]

    def match(self, pattern: re.Pattern[str], at: int | None = None) -> re.Match[str] | None:
        return pattern.match(
            self.state.src, self.state.pos if at is None else at, self.state.posMax
        )

    def take(self, kind: str, end: int, content: str | None = None, **meta: object) -> bool:
        """One token for the text up to `end`, which is its content unless another is given."""
        state = self.state
        if not self.is_looking_ahead:
            token = state.push(kind, "", 0)
            token.content = state.src[state.pos : end] if content is None else content
            token.meta = meta
        state.pos = end
        return True

    def wrap(
        self,
        kind: str,
        pair: re.Match[str],
        attributes: Attributes | None = None,
        start: int = 0,
        end: int = 0,
    ) -> bool:
        """Two tokens around the Markdown within a pair of signs.

        That begins after the first sign, or at `start`. Go on after the pair, or at `end`.
        """
        state = self.state
        if not self.is_looking_ahead:
            limit = state.posMax
            state.push(f"{kind}_open", kind, 1).meta["attributes"] = attributes or Attributes()
            state.pos, state.posMax = start or pair.start() + 1, pair.end() - 1
            state.md.inline.tokenize(state)
            state.push(f"{kind}_close", kind, -1)
            state.posMax = limit
        state.pos = end or pair.end()
        return True
