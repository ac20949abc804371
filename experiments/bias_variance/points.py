"""The training and test points: read from files, or drawn from the course's law."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from report import InputError, read_table

from .._shared.columns import as_numbers, find_column, holds_numbers
from .._shared.features import Floats
from .._shared.tables import Table, from_frame, load_like, split

CUBIC = np.polynomial.Polynomial([1, -0.01, -0.02, 0.05])
NOISE_DEVIATION = 3624
HELD_OUT = 0.2
# The means of x and y in the course's training and test file, by which they are recognised.
COURSE_MEANS = (0.024255, -21.216114, -2.087875, -410.056706)

Origin = Literal["drawn", "course", "files", "held out"]


@dataclass(frozen=True)
class Points:
    x: Floats
    y: Floats

    def __len__(self) -> int:
        return len(self.x)


@dataclass(frozen=True)
class Data:
    train_table: Table
    test_table: Table
    origin: Origin
    incomplete: int = 0

    @property
    def train(self) -> Points:
        return _points(self.train_table)

    @property
    def test(self) -> Points:
        return _points(self.test_table)

    @property
    def names(self) -> tuple[str, str]:
        names = self.train_table.features.names[0], self.train_table.target
        return ("x", "y") if names == ("column 1", "column 2") else names


def draw(rng: np.random.Generator) -> Data:
    x, test_x = rng.uniform(-50, 49, 8000), rng.uniform(-50, 49, 80)
    train = pd.DataFrame({"x": x, "y": CUBIC(x) + rng.normal(0, NOISE_DEVIATION, len(x))})
    test = pd.DataFrame({"x": test_x, "y": CUBIC(test_x)})
    return Data(from_frame(train, "train", "y"), from_frame(test, "test", "y"), "drawn")


def read(
    train: Path, test: Path | None, x: str | None, y: str | None, rng: np.random.Generator
) -> Data:
    frame = read_table(train, only=[x, y] if x and y else None)
    x, y = _columns(frame, train.name, x, y)
    numbers = pd.DataFrame({name: as_numbers(frame[name], train.name) for name in (x, y)})
    if numbers[x].nunique() < 2:
        raise InputError(f'"{x}" has fewer than two values in {train.name}, so no curve fits.')
    table = _complete(from_frame(numbers, train.name, y))
    incomplete = len(frame) - len(table)
    if test is None:
        kept, held_out = split(len(table), HELD_OUT, rng)
        return Data(table[kept], table[held_out], "held out", incomplete)
    every_row = load_like(test, table)
    if not len(test_table := _complete(every_row)):
        raise InputError(f'{test.name} has no row with a value of both "{x}" and "{y}".')
    origin: Origin = "course" if _is_course(_points(table), _points(test_table)) else "files"
    return Data(table, test_table, origin, incomplete + len(every_row) - len(test_table))


def _columns(frame: pd.DataFrame, source: str, x: str | None, y: str | None) -> tuple[str, str]:
    """The columns as named; one that is not named is the next column of numbers."""
    x, y = (name and find_column(name, frame.columns, source) for name in (x, y))
    if x and x == y:
        raise InputError(f'x and y are both "{x}". Name two different columns.')
    numeric = [name for name in frame.columns if holds_numbers(frame[name])]
    unnamed = [name for name in numeric if name not in (x, y)]
    if not (x and y) and len(unnamed) != (not x) + (not y):
        choices = ", ".join(f'"{name}"' for name in numeric[:12]) or "none"
        raise InputError(
            f"Name two columns of {source} as x and y (--x and --y). "
            f"Columns of numbers or dates: {choices}{' and others' if numeric[12:] else ''}."
        )
    return x or unnamed[0], y or unnamed[-1]


def _points(table: Table) -> Points:
    return Points(table.features.numbers[:, 0], table.y)


def _complete(table: Table) -> Table:
    return table[~np.isnan(_points(table).x + table.y)]


def _is_course(train: Points, test: Points) -> bool:
    if (len(train), len(test)) != (8000, 80):
        return False
    means = [values.mean() for values in (train.x, train.y, test.x, test.y)]
    return np.allclose(means, COURSE_MEANS, rtol=0, atol=1e-5)
