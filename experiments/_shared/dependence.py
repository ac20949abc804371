"""Whether a table's rows run in time or repeat by subject, so that a random split flatters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from report import InputError

from .clocks import find_time, possible_clocks
from .columns import as_labels, as_times, find_column, matching
from .features import Floats
from .subjects import find_subject

NONE, FILE_ORDER = "none", "row"  # what users may give in the place of a column's name


@dataclass(frozen=True)
class Dependence:
    """The columns that tie rows together, as the file has them. Indexing selects rows."""

    time: pd.Series | None = None  # unnamed where it is the order of the file
    subject: pd.Series | None = None
    idle_clock: str | None = None  # rows are in its order, but the target ignores it
    declined: bool = False  # the user said not to look for one of them

    def __getitem__(self, rows: NDArray[Any] | slice) -> Self:
        time, subject = (c if c is None else c.iloc[rows] for c in (self.time, self.subject))
        return replace(self, time=time, subject=subject)

    @property
    def time_name(self) -> str | None:
        return None if self.time is None or self.time.name is None else str(self.time.name)

    @property
    def subject_name(self) -> str | None:
        return None if self.subject is None else str(self.subject.name)

    @property
    def names(self) -> list[str]:
        return [name for name in (self.time_name, self.subject_name) if name]

    def in_other_file(self, frame: pd.DataFrame) -> "Dependence":
        """The same columns of another table, where it has them."""
        names = [n and matching(n, frame.columns) for n in (self.time_name, self.subject_name)]
        time, subject = (frame[name] if name else None for name in names)
        return Dependence(time, subject)


def find_dependence(
    frame: pd.DataFrame,
    source: str,
    y: Floats,
    time: str | None,
    group: str | None,
    quantities: Sequence[str] = (),
) -> Dependence:
    """The columns as named, or else as the data show. None of `quantities` is a subject."""
    clocks = possible_clocks(frame)
    if named_time := _named(time, frame, source, keywords=(NONE, FILE_ORDER)):
        clocks = {named_time: _named_clock(frame[named_time], source)}

    if group is None:
        others = [name for name in frame.columns if name not in (*clocks, *quantities)]
        subject = find_subject(frame[others], list(clocks.values()))
    else:
        subject = _named(group, frame, source, keywords=(NONE,))
    labels = as_labels(frame[subject]) if subject else None
    found = Dependence(subject=labels, declined=NONE in (time, group))
    if labels is not None and labels.nunique() < 2:
        raise InputError(f'"{subject}" has one value in {source}, so no group can be held out.')

    if named_time:
        return replace(found, time=frame[named_time])
    if time == FILE_ORDER:
        return in_file_order(found, len(frame))
    if time == NONE:
        return found
    name, idle = find_time(frame, clocks, labels, y)
    return replace(found, time=frame[name] if name else None, idle_clock=idle)


def in_file_order(found: Dependence, rows: int) -> Dependence:
    return replace(found, time=pd.Series(np.arange(rows)), idle_clock=None)


def _named(name: str | None, frame: pd.DataFrame, source: str, keywords: Sequence[str]) -> str:
    is_keyword = name is not None and name in keywords and not matching(name, frame.columns)
    return "" if name is None or is_keyword else find_column(name, frame.columns, source)


def _named_clock(column: pd.Series, source: str) -> Floats:
    if (times := as_times(column)) is None:
        raise InputError(
            f'"{column.name}" in {source} holds neither dates nor numbers, so it cannot be the '
            f'time. If the rows are in order of time, set time to "{FILE_ORDER}".'
        )
    if pd.Series(times).nunique() < 2:
        raise InputError(f'"{column.name}" has one value in {source}, so no row is later.')
    return times
