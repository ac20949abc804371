"""What a column of text holds: numbers, dates, truth values or words."""

import re
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from report.errors import InputError
from report.inputs.dates import is_date, parse_date
from report.inputs.numbers import GAPS, Mark, Spelling, is_gap, shapes, spell

Values: TypeAlias = "pd.Series[Any]"
_FAILED_FORMULA = re.compile(r"[-+]?(?:inf|infinity|∞)|#[A-Z/9]+[!?]|###+", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    source: str
    name: str
    cells: list[str]
    row_numbers: list[int]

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
        cell = self.cells[at] if len(self.cells[at]) <= 60 else f"{self.cells[at][:60]}…"
        return f'{self.source}, row {self.row_numbers[at]}, column "{self.name}": "{cell}"'

    def error(self, shape: str, problem: str) -> InputError:
        return InputError(f"{self.quote(self.shapes.index(shape))} {problem}")

    def as_text(self) -> Values:
        return pd.Series([None if cell in GAPS else cell for cell in self.cells])


def convert(column: Column, marks: set[Mark], day_first: bool | None) -> Values:
    """The column's values. `marks` are the decimal marks that the file allows."""
    if _holds_codes(column):
        return column.as_text()
    if GAPS.issuperset(column.shapes) or _is_all(column, set(column.spellings), "a number"):
        return _numbers(column, marks)
    if _is_all(column, set(filter(is_date, column.counts)), "a date"):
        return _dates(column, day_first)
    if {shape.lower() for shape in set(column.shapes) - GAPS} <= {"true", "false"}:
        truths = column.as_text().str.lower().map({"true": True, "false": False})
        return truths.astype("boolean" if truths.hasnans else "bool")
    return column.as_text()


def _holds_codes(column: Column) -> bool:
    """Digits that would be spoilt as numbers: 007 beside 120, or ids too long for a float."""
    if not column.counts or not all(map(str.isdecimal, column.counts)):
        return False
    length = min(map(len, column.counts))
    padded = len(column.counts) == 1 and any(cell.startswith("0") for cell in column.cells)
    return length > 15 or (length > 2 and padded)


def _is_all(column: Column, fitting: set[str], kind: str) -> bool:
    """Whether all cells have the fitting shapes. Where only a few do not, they are mistakes."""
    strays = [shape for shape in column.counts if shape not in fitting]
    if not fitting or not strays:
        return bool(fitting)
    bad = sum(column.counts[shape] for shape in strays)
    good = sum(column.counts[shape] for shape in fitting)
    pairs = zip(column.cells, column.shapes, strict=True)
    varied = len({cell for cell, shape in pairs if shape in fitting}) > 12
    # "5+" beside 1 to 4 is a level; "unknown" among a hundred prices is not.
    few = bad == 1 < good or bad < good / (10 if varied else 50)
    one_word = varied and len(strays) == 1 and "9" not in strays[0]
    problem = f"is not {kind}, unlike {good:,} of the column's cells"
    if few or one_word or all(map(_FAILED_FORMULA.fullmatch, strays)):
        raise column.error(strays[0], f"{problem}. Correct it, empty it or drop the column.")
    if good >= bad:
        warnings.warn(str(column.error(strays[0], f"{problem}, so all are text.")), stacklevel=2)
    return False


def _numbers(column: Column, marks: set[Mark]) -> Values:
    if column.votes.total() > 1:  # a single cell with a mark of its own may be a slip
        marks = {column.votes.most_common(1)[0][0]}
    readers = {shape: _reader(column, shape, marks) for shape in column.spellings}
    _check_units(column)
    pairs = zip(column.cells, column.shapes, strict=True)
    values = np.array([readers[s](cell) if s in readers else np.nan for cell, s in pairs])
    if np.isinf(values).any():
        raise InputError(f"{column.quote(int(np.isinf(values).argmax()))} is too large a number.")
    whole = (np.abs(values) < 2**53).all() and (values == values.round()).all()
    return pd.Series(values.astype(np.int64) if whole else values)


def _reader(column: Column, shape: str, marks: set[Mark]) -> Callable[[str], float]:
    readings = [found for mark, found in column.spellings[shape].items() if mark in marks]
    if not readings:
        raise column.error(shape, "has another decimal mark than the numbers around it.")
    if readings[0] != readings[-1]:
        one, other = (found.read(column.cells[column.shapes.index(shape)]) for found in readings)
        advice = "Save it with no thousands separator, or with more or fewer decimals."
        raise column.error(shape, f"is ambiguous: it could be {one:g} or {other:g}. {advice}")
    is_plain = readings[0].group != "." and re.fullmatch(r"-?[09.]*9(e[-+]9+)?", shape)
    return float if is_plain else readings[0].read


def _check_units(column: Column) -> None:
    units = {shape: next(iter(found.values())).unit for shape, found in column.spellings.items()}
    usual = next(filter(None, units.values()), "")
    for shape, unit in units.items():
        # A price may leave its sign off, but 5 beside 4% could be 5% or 500%.
        if unit != usual and (unit or usual == "%"):
            raise column.error(shape, f"is not in {usual}, unlike others. Use one unit throughout.")


def _dates(column: Column, day_first: bool | None) -> Values:
    cells = [cell for cell in dict.fromkeys(column.cells) if not is_gap(cell)]
    orders = (True, False) if day_first is None else (day_first,)
    readings = [[parse_date(cell, order) for cell in cells] for order in orders]
    times = min(readings, key=lambda reading: reading.count(None))
    if None in times:
        place = column.quote(column.cells.index(cells[times.index(None)]))
        raise InputError(f"{place} is not in the calendar, or has its day and month swapped.")
    for other in readings:
        if None not in other and other != times:
            cell = next(c for c, one, two in zip(cells, times, other, strict=True) if one != two)
            place = column.quote(column.cells.index(cell))
            raise InputError(f"{place} is ambiguous: day or month first? Write as 2024-03-31.")
    by_cell = dict(zip(cells, times, strict=True))
    return pd.Series([by_cell.get(cell) for cell in column.cells], dtype="datetime64[us]")
