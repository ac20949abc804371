"""Tables as cells of HTML, and how to split one that is wider than the paper."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from markupsafe import Markup

# In widths of a digit. The paper holds this many between the margins of print.css.
PAPER_WIDTH, PADDING, WRAP_AT = 96, 2.4, 22
_WIDE_LETTER, _CAPITAL, _NARROW_LETTER, _EM = 1.8, 1.2, 0.5, 2
_FORMULA = re.compile(r'<img class="maths"[^>]*?width:(?P<em>[\d.]+)em[^>]*>')


@dataclass(frozen=True)
class Column:
    head: Markup
    cells: list[Markup]
    align: str = "left"
    spanners: tuple[Markup, ...] = ()
    """The heads above its own, from the top. Neighbours share those that are alike."""
    emphasis: Sequence[str] = ()
    """Each cell's CSS, if the table brings its own."""

    @cached_property
    def longest_word(self) -> float:
        return max(_width(word) for cell in [self.head, *self.cells] for word in _words(cell))

    @cached_property
    def longest_cell(self) -> float:
        return max((sum(_width(word) + 1 for word in _words(c)) - 1 for c in self.cells), default=0)

    @property
    def style(self) -> str:
        """Short cells stay on one line, long ones wrap, and very long words break anywhere."""
        if self.longest_word > WRAP_AT:
            return f"{self.align} breaks"
        return f"{self.align} wraps" if self.longest_cell > WRAP_AT else self.align

    @property
    def width(self) -> float:
        return min(max(self.longest_word, self.longest_cell), WRAP_AT) + PADDING


@dataclass(frozen=True)
class Grid:
    """Columns that stand together. A continuation holds those that did not fit the paper."""

    columns: list[Column]
    is_continuation: bool = False

    @property
    def rows(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    @property
    def has_heads(self) -> bool:
        return any(column.head for column in self.columns)

    @property
    def spanner_rows(self) -> list[list[tuple[str, int]]]:
        """For each row above the heads, its texts and how many columns each of them spans."""
        depth = max((len(column.spanners) for column in self.columns), default=0)
        stacks = [("",) * (depth - len(c.spanners)) + c.spanners for c in self.columns]
        return [
            [(above[-1], len(list(run))) for above, run in groupby(s[:level] for s in stacks)]
            for level in range(1, depth + 1)
        ]


def split(columns: list[Column]) -> list[list[Column]]:
    """Groups of columns that each fit the paper, and each begin with the first column."""
    groups = [columns[:1]]
    for column in columns[1:]:
        if sum(member.width for member in groups[-1]) + column.width > PAPER_WIDTH:
            groups.append(columns[:1])
        groups[-1].append(column)
    return groups


def _words(cell: str) -> list[str]:
    def as_digits(formula: re.Match[str]) -> str:
        return "0" * round(_EM * float(formula["em"]))

    return Markup(_FORMULA.sub(as_digits, cell)).striptags().split() or [""]


def _width(word: str) -> float:
    def letter(character: str) -> float:
        if character in "MWmw@%—" or unicodedata.east_asian_width(character) in "WF":
            return _WIDE_LETTER
        if character in ".,:;'il":
            return _NARROW_LETTER
        return _CAPITAL if character.isupper() else 1

    return sum(map(letter, word))
