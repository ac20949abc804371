"""Labels often come from data, so dollars that are money, or no valid formula, stay as they are."""

import re

from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text
from matplotlib.ticker import LogFormatter, ScalarFormatter

_DOLLAR = re.compile(r"(?<!\\)\$")
_TEX = re.compile(r"[\\^{]")
# "$5 and $10", "5$ or 6$", "cost ($) by price ($)"
_RUNS_BETWEEN_AMOUNTS = re.compile(r"^[\s)\]/,]|[\s(\[]$")
_WRITE_NO_MONEY = (ScalarFormatter, LogFormatter)
_PARSER = MathTextParser("path")


def keep_money_as_text(figure: Figure) -> None:
    for axes in figure.axes:
        for axis in (child for child in axes.get_children() if isinstance(child, Axis)):
            if not isinstance(axis.get_major_formatter(), _WRITE_NO_MONEY):
                axis.get_majorticklabels()  # until asked for, they are empty
    for text in figure.findobj(Text):
        if any(map(_only_looks_like_maths, text.get_text().split("\n"))):
            text.set_parse_math(False)


def _only_looks_like_maths(line: str) -> bool:
    pieces = _DOLLAR.split(line)
    has_pairs = len(pieces) > 1 and len(pieces) % 2 == 1
    if not has_pairs:
        return False
    return any(map(_is_money, pieces[1::2], pieces[2::2])) or not _can_be_drawn(line)


def _is_money(inside: str, after: str) -> bool:
    is_range = inside[:1].isdigit() and after[:1].isdigit()  # "$5-$10"
    return not _TEX.search(inside) and (is_range or bool(_RUNS_BETWEEN_AMOUNTS.search(inside)))


def _can_be_drawn(line: str) -> bool:
    try:
        _PARSER.parse(line)
    except ValueError:
        return False
    return True
