"""What a column of text holds: numbers, dates, truth values or words."""

import re
import warnings
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import pandas as pd

from report.errors import InputError
from report.inputs.dates import is_date
from report.inputs.grid import quoted
from report.inputs.layout.headings import fold
from report.inputs.numbers import GAPS, Mark, Spelling, is_gap, shapes, spell
from report.inputs.options import option, refusal

Values: TypeAlias = "pd.Series[Any]"

FLOAT_DIGITS = 15
# 07 is a month or an hour, but 007 is a code.
SHORTEST_PADDED_CODE = 3
# With more distinct values than this, a column measures something, and is no set of levels.
MOST_LEVELS = 12
# Up to these shares of the cells that fit, those that do not are slips.
SLIPS_AMONG_MEASURES, SLIPS_AMONG_LEVELS = 1 / 10, 1 / 50
_FAILED_FORMULA = re.compile(r"[-+]?(?:inf|infinity|∞)|#[A-Z/9]+[!?]|###+", re.IGNORECASE)
_PHONE_NUMBER = re.compile(r"\+9{9,}")
_TWO_LETTER_CODE = re.compile("[A-Z]{2}")


@dataclass(frozen=True)
class Column:
    source: str
    name: str
    cells: list[str]
    row_numbers: list[int]

    @cached_property
    def key(self) -> str:
        return fold(self.name)

    @cached_property
    def shapes(self) -> list[str]:
        return shapes(self.cells)

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many cells have each shape, gaps aside."""
        return {shape: count for shape, count in Counter(self.shapes).items() if not is_gap(shape)}

    @cached_property
    def spellings(self) -> dict[str, dict[Mark, Spelling]]:
        return {shape: found for shape in self.counts if (found := spell(shape))}

    @cached_property
    def votes(self) -> Counter[Mark]:
        """How many cells only one decimal mark can read, in a column that is mostly numbers."""
        votes: Counter[Mark] = Counter()
        if 2 * sum(self.counts[shape] for shape in self.spellings) > sum(self.counts.values()):
            for shape, readings in self.spellings.items():
                if len(readings) == 1:
                    votes[next(iter(readings))] += self.counts[shape]
        return votes

    def quote(self, at: int) -> str:
        place = f'{self.source}, row {self.row_numbers[at]}, column "{self.name}"'
        return f"{place}: {quoted(self.cells[at])}"

    def quote_shape(self, shape: str) -> str:
        return self.quote(self.shapes.index(shape))

    def as_text(self, gaps: Container[str] = GAPS) -> Values:
        return pd.Series([None if cell in gaps else cell for cell in self.cells])


def holds_codes(column: Column) -> bool:
    """Digits that would be spoilt as numbers: 007 beside 120, or ids too long for a float."""
    if column.counts and all(map(_PHONE_NUMBER.fullmatch, column.counts)):
        return True
    if not column.counts or not all(map(str.isdecimal, column.counts)):
        return False
    are_long_ids = min(map(len, column.counts)) > FLOAT_DIGITS
    return are_long_ids or any(
        cell.startswith("0") and len(cell) >= SHORTEST_PADDED_CODE for cell in column.cells
    )


def holds_numbers(column: Column) -> bool:
    return GAPS.issuperset(column.shapes) or _is_all(column, set(column.spellings), "a number")


def holds_dates(column: Column) -> bool:
    return _is_all(column, set(filter(is_date, column.counts)), "a date")


def holds_truths(column: Column) -> bool:
    return {shape.lower() for shape in set(column.shapes) - GAPS} <= {"true", "false"}


def holds_two_letter_codes(column: Column) -> bool:
    distinct = set(column.cells) - {""}
    return len(distinct - {"NA"}) > 1 and all(map(_TWO_LETTER_CODE.fullmatch, distinct))


def _is_all(column: Column, fitting: set[str], kind: str) -> bool:
    """Whether all cells have the fitting shapes. Where only a few do not, they are refused."""
    strays = [shape for shape in column.counts if shape not in fitting]
    if not fitting or not strays:
        return bool(fitting)
    good = sum(column.counts[shape] for shape in fitting)
    bad = sum(column.counts[shape] for shape in strays)
    at = column.shapes.index(strays[0])
    problem = f"{column.quote(at)} is not {kind}, unlike {good:,} of the column's cells"
    as_gap, as_text = option("gaps", column.cells[at]), option("text", column.name)
    if _are_slips(column, strays, good, bad):
        raise _slip(problem, column.cells[at], as_gap, as_text)
    if good >= bad:
        advice = f"Confirm it with {as_text}, or if it marks a gap give {as_gap}."
        warnings.warn(f"{problem}, so all are text. {advice}", stacklevel=2)
    return False


def _are_slips(column: Column, strays: list[str], good: int, bad: int) -> bool:
    """Beside 1 to 4, "5+" is a level. Among a hundred prices, "unknown" is a slip."""
    left_out = set(strays)
    pairs = zip(column.cells, column.shapes, strict=True)
    fitting_cells = {cell for cell, shape in pairs if shape not in left_out and not is_gap(shape)}
    is_measure = len(fitting_cells) > MOST_LEVELS
    is_lone = bad == 1 and good > 1
    are_few = bad < good * (SLIPS_AMONG_MEASURES if is_measure else SLIPS_AMONG_LEVELS)
    is_one_word = len(strays) == 1 and "9" not in strays[0]
    are_failures = all(map(_FAILED_FORMULA.fullmatch, strays))
    return is_lone or are_few or (is_measure and is_one_word) or are_failures


def _slip(problem: str, cell: str, as_gap: str, as_text: str) -> InputError:
    keep = f"keep the column as it is with {as_text}."
    if re.fullmatch(r"[-\d.,]+ ?(?:[a-z*]{1,2}|\([a-z]\))", cell):
        return refusal(f"{problem}. If it has a flag or unit after it, take that off, or {keep}")
    return refusal(f"{problem}. Correct it, mark it as a gap with {as_gap}, or {keep}")
