"""A column's cells as numbers, dates or truth values, by the habits of its file."""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from report.errors import InputError
from report.inputs.contents.columns import Column, Values
from report.inputs.dates import parse_date
from report.inputs.numbers import Mark, is_gap
from report.inputs.options import option, refusal

LARGEST_EXACT_INTEGER = 2**53
# What instruments write for a missing reading.
STAND_INS = (-99.99, -999, -999.9, -999.99, -9999, -9999.9, -99999)


def as_truths(column: Column) -> Values:
    truths = column.as_text().str.lower().map({"true": True, "false": False})
    return truths.astype("boolean" if truths.hasnans else "bool")


def as_numbers(column: Column, marks: set[Mark]) -> Values:
    """`marks` are the decimal marks that the file allows."""
    if column.votes.total() > 1:  # a single cell with a mark of its own may be a slip
        marks = {column.votes.most_common(1)[0][0]}
    readers = {shape: _reader(column, shape, marks) for shape in column.spellings}
    _check_units(column)
    pairs = zip(column.cells, column.shapes, strict=True)
    values = np.array([readers[s](cell) if s in readers else np.nan for cell, s in pairs])
    if np.isinf(values).any():
        raise InputError(f"{column.quote(int(np.isinf(values).argmax()))} is too large a number.")
    if (np.abs(values) >= LARGEST_EXACT_INTEGER).any():
        return _long_numbers(column, values)
    _mention_stand_ins(column, values)
    return pd.Series(values.astype(np.int64) if (values == values.round()).all() else values)


def _reader(column: Column, shape: str, marks: set[Mark]) -> Callable[[str], float]:
    readings = [found for mark, found in sorted(column.spellings[shape].items()) if mark in marks]
    if not readings:
        problem = "has another decimal mark than the numbers around it"
        raise InputError(f"{column.quote_shape(shape)} {problem}.")
    if readings[0] != readings[-1]:
        cell = column.cells[column.shapes.index(shape)]
        by_comma, by_point = (reading.read(cell) for reading in readings)
        raise refusal(
            f"{column.quote_shape(shape)} is ambiguous: it could be {by_point:g} or {by_comma:g}. "
            f'Give {option("decimal", ".")} for the first, or "," for the second.'
        )
    is_plain = readings[0].group != "." and re.fullmatch(r"-?[09.]*9(e[-+]9+)?", shape)
    return float if is_plain else readings[0].read


def _check_units(column: Column) -> None:
    units = {shape: next(iter(found.values())).unit for shape, found in column.spellings.items()}
    usual = next(filter(None, units.values()), "")
    for shape, unit in units.items():
        # A price may leave its sign off, but 5 beside 4% could be 5% or 500%.
        if unit != usual and (unit or usual == "%"):
            problem = f"is not in {usual}, unlike others. Use one unit throughout"
            raise InputError(f"{column.quote_shape(shape)} {problem}.")


def _long_numbers(column: Column, rounded: NDArray[np.float64]) -> Values:
    """Whole numbers keep every digit, since two ids may differ only in the last."""
    if not all(re.fullmatch("-?9+", shape) for shape in column.counts):
        return pd.Series(rounded)
    exact = [None if is_gap(cell) else int(cell) for cell in column.cells]
    with suppress(OverflowError, TypeError):
        signed = np.array([number or 0 for number in exact], np.int64)
        gaps = np.isnan(rounded)
        return pd.Series(pd.arrays.IntegerArray(signed, gaps) if gaps.any() else signed)
    if len(set(exact) - {None}) == pd.Series(rounded).nunique():
        return pd.Series(rounded)
    problem = "has too many digits to be told from its neighbours as a number, so all are text."
    warnings.warn(f"{column.quote(int(np.nanargmax(np.abs(rounded))))} {problem}", stacklevel=2)
    return column.as_text()


def _mention_stand_ins(column: Column, values: NDArray[np.float64]) -> None:
    lowest = np.nanmin(values, initial=0)
    if lowest not in STAND_INS:
        return
    rows = np.flatnonzero(values == lowest)
    is_far_below = np.nanmin(values, initial=0, where=values != lowest) > lowest / 2
    if len(rows) > 1 and is_far_below:
        problem = f"is in {len(rows):,} rows, far below the other numbers"
        advice = f"If it marks a gap, give {option('gaps', f'{lowest:g}')}."
        warnings.warn(f"{column.quote(int(rows[0]))} {problem}. {advice}", stacklevel=2)


def as_dates(column: Column, day_first: bool | None) -> Values:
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
            advice = f"Give {option('day_first', True)}, or false."
            raise refusal(f"{place} is ambiguous: day or month first? {advice}")
    by_cell = dict(zip(cells, times, strict=True))
    return pd.Series([by_cell.get(cell) for cell in column.cells], dtype="datetime64[us]")
