"""Numbers that are read together: with their points in line, and no two different ones alike."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from report.render.language.notation import GROUPED_FROM, LARGEST, SMALLEST, Notation, is_all_of
from report.render.language.values import Exact, Identifier, is_identifying, is_whole

Style = Callable[[float], str]

MOST_DIGITS = 22
NOISE = 1e-12
"""Numbers that differ by a smaller share than this are one number, computed in two ways."""


@dataclass(frozen=True)
class Precision:
    """The digits of a column's typical value and of its smallest, within a range of decimals."""

    typical: int
    smallest: int
    decimals: tuple[int, int]


FOR_READING = Precision(typical=4, smallest=2, decimals=(0, 6))
FOR_MARKING = Precision(typical=6, smallest=5, decimals=(2, 10))


def number_style(
    notation: Notation, name: str, values: Sequence[float], precision: Precision
) -> Style:
    finite = [value for value in values if math.isfinite(value)]
    are_names = is_identifying(name) or any(isinstance(value, Identifier) for value in finite)
    if are_names and all(map(is_whole, finite)):
        return _fixed_style(notation, 0, grouped=False)
    if all(isinstance(value, int) for value in finite):
        return _fixed_style(notation, 0, _are_grouped(finite))

    plain = [value for value in finite if _is_plain(value)]
    fixed = _fixed_style(notation, _decimals(plain, precision), _are_grouped(plain))
    extreme = [value for value in finite if not _is_plain(value)]
    digits = digits_to_tell_apart(extreme, at_least=precision.smallest + 1)

    def style(value: float) -> str:
        if _is_plain(value):
            return fixed(value)
        return notation.exact(value) if isinstance(value, Exact) else notation.number(value, digits)

    return style


def digits_to_tell_apart(values: Sequence[float], at_least: int) -> int:
    return _first_distinct(values, at_least, lambda value, digits: f"{value:.{digits - 1}e}")


def _decimals(values: Sequence[float], precision: Precision) -> int:
    sizes = [abs(value) for value in values if value]
    if not sizes:
        return 0
    typical, least = (math.floor(math.log10(pick(sizes))) for pick in (statistics.median, min))
    fewest, most = precision.decimals
    usual = min(max(precision.typical - 1 - typical, precision.smallest - 1 - least, fewest), most)
    typed = _all_decimals([value for value in values if isinstance(value, Exact)])
    wanted = max(min(usual, _all_decimals(values)), typed)
    return _first_distinct(values, wanted, lambda value, decimals: f"{value:z.{decimals}f}")


def _all_decimals(values: Sequence[float]) -> int:
    """So many that nothing is left out."""
    enough = (d for d in range(MOST_DIGITS) if all(is_all_of(round(v, d), v) for v in values))
    return next(enough, MOST_DIGITS)


def _first_distinct(
    values: Sequence[float], least: int, written: Callable[[float, int], str]
) -> int:
    """The first number of digits at which neighbours read differently."""
    neighbours = [p for p in pairwise(sorted(values)) if not math.isclose(*p, rel_tol=NOISE)]
    for digits in range(least, MOST_DIGITS):
        if all(written(low, digits) != written(high, digits) for low, high in neighbours):
            return digits
    return MOST_DIGITS


def _fixed_style(notation: Notation, decimals: int, grouped: bool) -> Style:
    def style(value: float) -> str:
        if not math.isfinite(value):
            return notation.number(value)
        return notation.fixed(value, decimals, grouped)

    return style


def _is_plain(value: float) -> bool:
    return not value or SMALLEST / 10 <= abs(value) < LARGEST


def _are_grouped(values: Sequence[float]) -> bool:
    return any(round(abs(value)) >= GROUPED_FROM for value in values)
