"""Columns of text as a DataFrame, each of the type that it holds or that the user asks for."""

import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from report.inputs.contents import habits, values
from report.inputs.contents.columns import (
    Column,
    Values,
    holds_codes,
    holds_dates,
    holds_numbers,
    holds_truths,
    holds_two_letter_codes,
)
from report.inputs.conventions import Conventions
from report.inputs.layout.headings import folded
from report.inputs.layout.table import Layout
from report.inputs.numbers import GAPS, Mark
from report.inputs.options import Options, option


@dataclass(frozen=True)
class Known:
    """What is settled about the columns before their cells are seen. The names are folded."""

    as_typed: set[str]
    words: set[str]
    like_words: set[str]
    like_values: set[str]
    like: Conventions


def known_columns(
    layout: Layout, options: Options, only: Iterable[str] | None, like: pd.DataFrame
) -> Known:
    like_words = folded(title for title, kind in like.dtypes.items() if kind.kind == "O")
    others = set() if only is None else folded(layout.columns) - folded(only)
    return Known(
        as_typed=folded(options.text),
        words=folded(options.text) | like_words | others,
        like_words=like_words,
        like_values=folded(like) - like_words,
        like=Conventions.from_attrs(like.attrs),
    )


def make_frame(
    name: str, layout: Layout, options: Options, known: Known, found: Conventions
) -> pd.DataFrame:
    """The table, whose attrs add what its cells show to the conventions found so far."""
    columns = [
        Column(name, title, _without_gaps(cells, options.gaps), layout.row_numbers)
        for title, cells in layout.columns.items()
    ]
    converted = [column for column in columns if column.key not in known.words]
    marks = habits.decimal_marks(converted, options.decimal, found.separator, known.like)
    day_first = habits.day_order(converted, options.day_first, known.like)

    typed: dict[str, Values] = {}
    coded = []
    for column in columns:
        if column.key in known.as_typed:
            typed[column.name] = column.as_text(gaps={""})
        elif (series := _as_values(column, known, marks, day_first)) is not None:
            typed[column.name] = series
        elif _na_is_a_code(column, columns, known):
            typed[column.name] = column.as_text(gaps=GAPS - {"NA"})
            coded.append(column.key)
        else:
            typed[column.name] = column.as_text()

    frame = pd.DataFrame(typed)
    if layout.index:
        frame.index = pd.Index(layout.index)
    shown = sorted(marks) if options.decimal or habits.shows_a_mark(converted) else []
    frame.attrs = replace(found, marks=shown, day_first=day_first, coded=coded).as_attrs()
    return frame


def _as_values(
    column: Column, known: Known, marks: set[Mark], day_first: bool | None
) -> "Values | None":
    if column.key in known.words or (column.key not in known.like_values and holds_codes(column)):
        return None
    if holds_numbers(column):
        return values.as_numbers(column, marks)
    if holds_dates(column):
        return values.as_dates(column, day_first)
    return values.as_truths(column) if holds_truths(column) else None


def _na_is_a_code(column: Column, columns: list[Column], known: Known) -> bool:
    """Among codes of two capitals NA is Namibia or North America, unless it is the file's gap."""
    if column.key in known.like_words:
        return column.key in known.like.coded
    if "NA" not in column.cells or not holds_two_letter_codes(column):
        return False
    is_gap = any("NA" in other.cells and not holds_two_letter_codes(other) for other in columns)
    guess = "a gap, as in other columns" if is_gap else "a code, like the column's other cells"
    warnings.warn(
        f"{column.quote(column.cells.index('NA'))} is taken as {guess}. For a code give "
        f"{option('text', column.name)}, and for a gap {option('gaps', 'NA')}.",
        stacklevel=2,
    )
    return not is_gap


def _without_gaps(cells: list[str], marks: Sequence[str]) -> list[str]:
    if not marks:
        return cells
    is_mark = re.compile("|".join(map(_gap_pattern, marks))).fullmatch
    return ["" if is_mark(cell) else cell for cell in cells]


def _gap_pattern(mark: str) -> str:
    """The mark -999 also stands for -999.0 and -999,00."""
    if not (number := re.fullmatch(r"(-?\d+)(?:[.,](\d*?)0*)?", mark)):
        return re.escape(mark)
    whole, decimals = number.groups()
    # Not with three zeros, since 99,000 may be thousands.
    return (
        f"{whole}[.,]{decimals}0*" if decimals else f"{whole}(?:[.,](?!000$)0+)?|{re.escape(mark)}"
    )
