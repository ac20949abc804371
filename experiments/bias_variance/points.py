"""The training and test points: read from files, or drawn from the course's law."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from report import InputError

from .._shared.dependence import NONE, Dependence, find_dependence
from .._shared.features import Floats, Integers
from .._shared.tables import Table, from_frame, from_frame_like, split
from .files import Columns, own_names, read_columns

CUBIC = np.polynomial.Polynomial([1, -0.01, -0.02, 0.05])
NOISE_DEVIATION = 3624
TRAINING_ROWS, TEST_ROWS = 8000, 80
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

    def __getitem__(self, rows: Integers) -> "Points":
        return Points(self.x[rows], self.y[rows])


@dataclass(frozen=True)
class Request:
    """The parameters that say where the points are."""

    train: Path
    train_y: Path | None
    test: Path | None
    test_y: Path | None
    x: str | None
    y: str | None
    time: str | None
    group: str | None


@dataclass(frozen=True)
class Data:
    whole: Table  # the training file, with any rows that are held out
    train_table: Table
    test_table: Table
    origin: Origin
    incomplete: int = 0
    dated: bool = False  # x is a date, in years

    @property
    def is_cubic(self) -> bool:
        return self.origin in ("drawn", "course")

    @property
    def train(self) -> Points:
        return points_of(self.train_table)

    @property
    def test(self) -> Points:
        return points_of(self.test_table)

    @property
    def names(self) -> tuple[str, str]:
        names = self.train_table.features.names[0], self.train_table.target
        return ("x", "y") if names == ("column 1", "column 2") else names


def draw(rng: np.random.Generator) -> Data:
    x, test_x = rng.uniform(-50, 49, TRAINING_ROWS), rng.uniform(-50, 49, TEST_ROWS)
    train = pd.DataFrame({"x": x, "y": CUBIC(x) + rng.normal(0, NOISE_DEVIATION, len(x))})
    test = pd.DataFrame({"x": test_x, "y": CUBIC(test_x)})
    table = _table(train, "train")
    return Data(table, table, _table(test, "test"), "drawn")


def read(asked: Request, rng: np.random.Generator) -> Data:
    columns = read_columns(asked.train, asked.train_y, asked.x, asked.y, asked.time)
    x, y = columns.numbers.columns
    if columns.numbers[x].nunique() < 2:
        raise InputError(f'"{x}" has fewer than two values in {columns.source}, so no curve fits.')
    table = _complete(_table(columns.numbers, columns.source))
    table = replace(table, dependence=_dependence(columns, asked)[table.rows])
    incomplete = len(columns.numbers) - len(table)
    dated = x in columns.x_frame and is_datetime64_any_dtype(columns.x_frame[x])
    if asked.test is None:
        kept, held_out = split(len(table), HELD_OUT, rng)
        return Data(table, table[kept], table[held_out], "held out", incomplete, dated)

    other = read_columns(asked.test, asked.test_y, *own_names(columns), like=columns)
    every_row = from_frame_like(other.numbers.set_axis([x, y], axis=1), other.source, table)
    if not len(test := _complete(every_row)):
        raise InputError(f'{other.source} has no row with a value of both "{x}" and "{y}".')
    origin: Origin = "course" if _is_course(points_of(table), points_of(test)) else "files"
    return Data(table, table, test, origin, incomplete + len(every_row) - len(test), dated)


def _table(numbers: pd.DataFrame, source: str) -> Table:
    """Time and groups are not looked for here, since it takes a file's other columns."""
    table = from_frame(numbers, source, numbers.columns[1], time=NONE, group=NONE)
    return replace(table, dependence=Dependence())


def _dependence(columns: Columns, asked: Request) -> Dependence:
    """The file's other columns may show it. A grid of points has none."""
    (x, y), frame = columns.numbers.columns, columns.x_frame
    if len(frame) != len(columns.numbers):
        frame = columns.numbers
    labels, others = columns.numbers[y].to_numpy(), frame.drop(columns=y, errors="ignore")
    return find_dependence(others, columns.source, labels, asked.time, asked.group, [x])


def points_of(table: Table) -> Points:
    return Points(table.features.numbers[:, 0], table.y)


def _complete(table: Table) -> Table:
    return table[~np.isnan(points_of(table).x + table.y)]


def _is_course(train: Points, test: Points) -> bool:
    if (len(train), len(test)) != (TRAINING_ROWS, TEST_ROWS):
        return False
    means = [values.mean() for values in (train.x, train.y, test.x, test.y)]
    return np.allclose(means, COURSE_MEANS, rtol=0, atol=1e-5)
