"""What a column of text holds: numbers, dates, truth values or words."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from report.errors import InputError
from report.inputs import dates
from report.inputs.numbers import MARKS, Mark, Spelling, spell

GAPS = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "NaT"})
# Among words these are levels: "None" is a kind of veneer.
GAPS_AMONG_NUMBERS = frozenset(
    {"none", "na", "n.a.", "n/a", "null", "nan", "?", ".", "-", "--", "–", "—"}
)
_NOT_PLAIN = re.compile(r"[^0-9.eE+\-\n]")
_CODE = re.compile(r"(?m)^(?:0[0-9]+|[0-9]{16,})$")
_ONLY_A_POINT_READS = re.compile(r"(?m)^-?(?:0|[0-9]{4,})?\.|\.(?![0-9]{3}$)")


@dataclass(frozen=True)
class Column:
    source: str
    name: str
    cells: list[str]
    row_numbers: list[int]

    @cached_property
    def distinct(self) -> list[str]:
        return [cell for cell in dict.fromkeys(self.cells) if cell not in GAPS]

    @cached_property
    def plain(self) -> np.ndarray[Any, Any] | None:
        """The quick way, for a column that a program wrote and that only a point can read."""
        text = "\n".join(cell for cell in self.cells if cell not in GAPS)
        if _NOT_PLAIN.search(text) or ("." in text and not _ONLY_A_POINT_READS.search(text)):
            return None
        with suppress(ValueError):
            return np.array([np.nan if cell in GAPS else float(cell) for cell in self.cells])
        return None

    @cached_property
    def spellings(self) -> dict[str, Spelling]:
        return {cell: found for cell in self.distinct if (found := spell(cell))}

    @cached_property
    def marks(self) -> set[Mark]:
        """The decimal mark of most cells that only one mark can read."""
        if self.plain is not None:
            return {"."} if any("." in cell for cell in self.cells) else set()
        if len(self.spellings) <= len(self.distinct) / 2:
            return set()
        sure = [next(iter(s.values)) for s in self.spellings.values() if len(s.values) == 1]
        return {max(MARKS, key=sure.count)} if sure else set()

    def refuse(self, cell: str, problem: str) -> NoReturn:
        row = self.row_numbers[self.cells.index(cell)]
        raise InputError(f'{self.source}, row {row}, column "{self.name}": "{cell}" {problem}')

    def mapped(self, values: dict[str, Any], dtype: str) -> "pd.Series[Any]":
        return pd.Series([values.get(cell) for cell in self.cells], dtype=dtype)

    def as_text(self) -> "pd.Series[Any]":
        return pd.Series([None if cell in GAPS else cell for cell in self.cells])


def convert(column: Column, marks: set[Mark], day_first: bool | None) -> "pd.Series[Any]":
    """The column's values. `marks` are the decimal marks that the rest of the file allows."""
    if _holds_codes(column):
        return column.as_text()
    if column.plain is not None:
        return _whole_if_possible(pd.Series(column.plain))
    if {cell.lower() for cell in column.distinct} <= {"true", "false"}:
        truths = column.mapped({c: c.lower() == "true" for c in column.distinct}, "boolean")
        return truths if truths.hasnans else truths.astype(bool)
    if _mostly(column, set(column.spellings), "a number"):
        return _numbers(column, column.marks or marks)
    if _mostly(column, days := set(filter(dates.is_date, column.distinct)), "a date"):
        return _dates(column, [cell for cell in column.distinct if cell in days], day_first)
    return column.as_text()


def _holds_codes(column: Column) -> bool:
    """Digits that would be spoilt as numbers: 007, or an id too long for a float."""
    digits = all(cell.isdigit() or cell in GAPS for cell in column.cells)
    return digits and bool(_CODE.search("\n".join(column.cells)))


def _mostly(column: Column, fitting: set[str], kind: str) -> bool:
    """Whether the column is of this kind. A few cells that are not are typing errors."""
    if not fitting:
        return False
    strays = dict.fromkeys(
        cell
        for cell in column.distinct
        if cell not in fitting and cell.lower() not in GAPS_AMONG_NUMBERS
    )
    good = sum(cell in fitting for cell in column.cells)
    bad = sum(cell in strays for cell in column.cells)
    # "5+" beside 1 to 4 is a level; "unknown" among a hundred prices is not.
    few = bad == 1 or bad < good / (10 if len(fitting) > 12 else 50)
    if strays and good > bad and (few or len(strays) <= 3 < len(fitting) / 4):
        column.refuse(
            next(iter(strays)),
            f"is not {kind}, unlike {good:,} other cells. Correct it or empty the cell.",
        )
    return not strays


def _numbers(column: Column, marks: set[Mark]) -> "pd.Series[Any]":
    values, units = {}, set()
    for cell, spelling in column.spellings.items():
        readings = {value for mark, value in spelling.values.items() if mark in marks}
        if not readings:
            column.refuse(cell, "has another decimal mark than the rest of the column.")
        if len(readings) > 1:
            column.refuse(
                cell,
                f"is ambiguous: it could be {min(readings):g} or {max(readings):g}. Save it with "
                "no thousands separator or another number of decimals, or give read_table the "
                "decimal mark.",
            )
        units |= {spelling.unit} - {""}
        if len(units) > 1:
            column.refuse(cell, f"mixes units in one column: {' and '.join(sorted(units))}.")
        values[cell] = readings.pop()
    return _whole_if_possible(column.mapped(values, "float64"))


def _whole_if_possible(values: "pd.Series[Any]") -> "pd.Series[Any]":
    whole = (values.abs() < 2**53).all() and (values % 1 == 0).all()
    return values.astype("int64") if whole else values


def _dates(column: Column, cells: list[str], day_first: bool | None) -> "pd.Series[Any]":
    orders = list(dates.orders(cells))
    if len(orders) != 1 and day_first not in orders:
        problem = "could have its day or its month first" if orders else "starts mixed date orders"
        column.refuse(cells[0], f"{problem}. Write dates as 2024-03-31.")
    times = dates.parse_dates(cells, orders[0] if len(orders) == 1 else bool(day_first))
    if times.hasnans:
        column.refuse(cells[times.isna().argmax()], "is not a day in the calendar.")
    return column.mapped(dict(zip(cells, times, strict=True)), "datetime64[us]")
