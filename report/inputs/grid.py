"""The cells of a text file or a sheet, as rows of text, and how many there may be."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from report.errors import InputError
from report.inputs.dates import is_date
from report.inputs.numbers import is_number

LIMITS = {"rows": 1_000_000, "columns": 2_000, "cells": 40_000_000}
_COMMENT = re.compile(r"#(?! of )(?:[\s#]|$)")  # "# of rooms" is a heading

Cells = Sequence[str]


class Row(NamedTuple):
    """`number` is the row's place in the file, from 1."""

    number: int
    cells: Cells

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    @property
    def has_values(self) -> bool:
        return any(map(is_value, self.filled))

    def cell(self, at: int) -> str:
        return self.cells[at].strip() if at < len(self.cells) else ""


class Merge(NamedTuple):
    """Cells that a workbook shows as one: their rows' numbers, and their positions in a row."""

    rows: range
    columns: range


@dataclass(frozen=True)
class Grid:
    """The rows that hold something. A workbook has no separator and no encoding."""

    rows: list[Row]
    separator: str | None = None
    encoding: str | None = None
    merges: tuple[Merge, ...] = ()


def check_size(name: str, rows: int, columns: int) -> None:
    for unit, count in {"rows": rows, "columns": columns, "cells": rows * columns}.items():
        if count > LIMITS[unit]:
            raise InputError(f"{name} has {count:,} {unit}, over the limit of {LIMITS[unit]:,}.")


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def is_comment(text: str) -> bool:
    return _COMMENT.match(text) is not None


def span(rows: Sequence[Row]) -> str:
    """The rows, as a message names them."""
    first, last = rows[0].number, rows[-1].number
    return f"row {first}" if first == last else f"rows {first} to {last}"


def quoted(text: str, length: int = 60) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= length else f'"{text[:length]}…"'
