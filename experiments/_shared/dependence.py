"""Whether a table's rows run in time or repeat by subject, so that a random split flatters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from report import InputError

from .columns import as_labels, as_times, find_column, matching, named_like_id
from .features import GAP, Floats, Integers, explained_by_levels, ranks, stretches

NONE, FILE_ORDER = "none", "row"  # what users may give in the place of a column's name

CALENDAR_WORDS = {"date", "datetime", "timestamp", "year", "yr"}
CLOCK_WORDS = CALENDAR_WORDS | {
    *("time", "period", "quarter", "month", "week", "day", "hour"),
    *("years", "months", "weeks", "days", "wave", "visit", "trend"),
}
SUBJECTS_CLOCKS = {"age", "t"}  # time only where the same subject is seen again
BIRTH_WORDS = {"birth", "birthday", "birthdate", "born", "dob"}
SUBJECT_WORDS = {"subject", "patient", "participant", "respondent", "individual"}

FEWEST_TIMES = 3
FEWEST_SUBJECTS = 5
FEWEST_NAMED_RUNS, FEWEST_NUMBERED_RUNS, ROWS_PER_RUN = 10, 20, 3
# A panel has one row for each subject and time. Chance must not be able to explain that.
FEWEST_CHANCE_CLASHES, TOLERATED_CLASHES = 8, 0.02
DRIFT_STRETCHES, DRIFT_R2 = 10, 0.03
SERIES_ROWS, SERIES_CORRELATION = 20, 0.5
SORTED_SHARE = 0.98
EXAMINED_ROWS = 20_000


@dataclass(frozen=True)
class Dependence:
    """The columns that tie rows together, as the file has them. Indexing selects rows."""

    time: pd.Series | None = None  # unnamed where it is the order of the file
    subject: pd.Series | None = None
    idle_clock: str | None = None  # rows are in its order, but the target ignores it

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
    clocks = {name: times for name in frame.columns if (times := _clock(frame[name])) is not None}
    if named_time := _named(time, frame, source, keywords=(NONE, FILE_ORDER)):
        clocks = {named_time: _named_clock(frame[named_time], source)}

    if group is None:
        others = [name for name in frame.columns if name not in (*clocks, *quantities)]
        subject = _find_subject(frame[others], list(clocks.values()))
    else:
        subject = _named(group, frame, source, keywords=(NONE,))
    found = Dependence(subject=as_labels(frame[subject]) if subject else None)
    if found.subject is not None and found.subject.nunique() < 2:
        raise InputError(f'"{subject}" has one value in {source}, so no group can be held out.')

    if named_time:
        return replace(found, time=frame[named_time])
    if time == FILE_ORDER:
        return in_file_order(found, len(frame))
    return found if time == NONE else _with_time(found, frame, clocks, y)


def in_file_order(found: Dependence, rows: int) -> Dependence:
    return replace(found, time=pd.Series(np.arange(rows)), idle_clock=None)


def is_series(numbers: Floats, y: Floats) -> bool:
    """Whether each row follows on from the last, beyond what a line through `numbers` explains."""
    known = np.flatnonzero(~np.isnan(y))[:EXAMINED_ROWS]
    y = y[known]
    if len(y) < SERIES_ROWS or _neighbours_correlation(y) < SERIES_CORRELATION:
        return False
    is_sorted_by_target = max(np.mean(np.diff(y) >= 0), np.mean(np.diff(y) <= 0)) > SORTED_SHARE
    if is_sorted_by_target:
        return False
    # In ranks, or a file that is sorted by a feature with a curved effect would pass for a series.
    x, y = pd.DataFrame(numbers[known]).rank(), ranks(y)
    scores = ((x - x.mean()) / x.std()).to_numpy()
    scores = np.where(np.isfinite(scores), scores, 0)
    residuals = y - scores @ np.linalg.lstsq(scores, y - y.mean())[0]
    return _neighbours_correlation(residuals) > SERIES_CORRELATION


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


def _words(name: object) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()))


def _clock(column: pd.Series) -> Floats | None:
    """The column's times, if its type or name suggests that it has any."""
    words = _words(column.name)
    is_named = bool(words & CLOCK_WORDS) or _is_subjects_clock(column)
    if words & BIRTH_WORDS or not (is_named or is_datetime64_any_dtype(column)):
        return None
    return as_times(column)


def _is_subjects_clock(column: pd.Series) -> bool:
    return str(column.name).strip().lower() in SUBJECTS_CLOCKS


def _is_calendar(column: pd.Series) -> bool:
    words = _words(column.name)
    return is_datetime64_any_dtype(column) or (bool(words) and words <= CALENDAR_WORDS)


def _with_time(
    found: Dependence, frame: pd.DataFrame, clocks: dict[str, Floats], y: Floats
) -> Dependence:
    """A calendar is the time as it stands. Another clock must order the rows and move y."""
    has_subjects = found.subject is not None
    subjects = np.zeros(len(y), int) if found.subject is None else pd.factorize(found.subject)[0]
    distinct = {name: pd.Series(times).nunique() for name, times in clocks.items()}
    idle = None
    for name in sorted(clocks, key=lambda name: -distinct[name]):
        column, times = frame[name], clocks[name]
        if distinct[name] < FEWEST_TIMES or (_is_subjects_clock(column) and not has_subjects):
            continue
        is_panels = has_subjects and _is_panel(subjects, times)
        is_ordered = _runs_one_way(times, subjects)
        if _is_calendar(column) or is_panels or (is_ordered and _drifts(times, y)):
            return replace(found, time=column)
        idle = idle or (name if is_ordered else None)
    return replace(found, idle_clock=idle)


def _runs_one_way(times: Floats, subjects: Integers) -> bool:
    order = np.argsort(subjects, kind="stable")
    steps = np.diff(times[order])[np.diff(subjects[order]) == 0]
    return bool((steps > 0).any() != (steps < 0).any())


def _drifts(times: Floats, y: Floats) -> bool:
    known = ~np.isnan(times + y)
    periods = stretches(times[known], DRIFT_STRETCHES)
    return explained_by_levels(periods, ranks(y[known])) > DRIFT_R2


def _find_subject(frame: pd.DataFrame, clocks: list[Floats]) -> str:
    """The column with the strongest sign of it; among equals, text, then the most levels."""
    strengths = {}
    crowds = [_most_at_once(times) for times in clocks]
    for name in frame.columns:
        if (codes := _repeated_labels(frame[name])) is None:
            continue
        # A quick bar, which spares most columns the full test.
        possible = (
            times for times, crowd in zip(clocks, crowds, strict=True) if crowd <= 2 * codes.max()
        )
        signs = (
            any(_is_panel(codes, times) for times in possible),
            named_like_id(name) or _words(name) in [{word} for word in SUBJECT_WORDS],
            _comes_in_runs(frame[name], codes),
        )
        if any(signs):
            strengths[name] = (*signs, not is_numeric_dtype(frame[name]), codes.max())
    return max(strengths, key=strengths.__getitem__, default="")


def _most_at_once(times: Floats) -> int:
    return int(np.unique(times[~np.isnan(times)], return_counts=True)[1].max(initial=0))


def _repeated_labels(column: pd.Series) -> Integers | None:
    """The column's codes, if it could name subjects of whom most have several rows."""
    codes, levels = pd.factorize(column.array)
    if len(levels) < FEWEST_SUBJECTS or is_datetime64_any_dtype(column):
        return None
    if is_numeric_dtype(column) and np.modf(np.asarray(levels, float))[0].any():
        return None
    sizes = np.bincount(codes[codes != GAP])
    return codes if sizes[sizes > 1].sum() >= len(codes) / 2 else None


def _is_panel(subjects: Integers, times: Floats) -> bool:
    known = np.flatnonzero((subjects != GAP) & ~np.isnan(times))[:EXAMINED_ROWS]
    subjects, moments = subjects[known], pd.factorize(times[known])[0]
    clashes_by_chance = _pairs(subjects) * _pairs(moments) / max(1, _pairs(0 * subjects))
    if clashes_by_chance < FEWEST_CHANCE_CLASHES:
        return False
    return _pairs(subjects * len(known) + moments) <= TOLERATED_CLASHES * clashes_by_chance


def _pairs(codes: Integers) -> int:
    """How many pairs of rows have the same code."""
    sizes = np.bincount(pd.factorize(codes)[0])
    return int(sizes @ (sizes - 1)) // 2


def _comes_in_runs(column: pd.Series, codes: Integers) -> bool:
    """Whether each level's rows lie together. Numbers must also count up, as labels do."""
    levels = codes.max() + 1
    if not FEWEST_NAMED_RUNS <= levels <= len(codes) / ROWS_PER_RUN or (np.diff(codes) < 0).any():
        return False
    if not is_numeric_dtype(column):
        return True
    values = column.to_numpy(float, na_value=np.nan)
    return bool(levels >= FEWEST_NUMBERED_RUNS and (values == codes + 1).all())


def _neighbours_correlation(values: Floats) -> float:
    centred = values - values.mean()
    return float(centred[1:] @ centred[:-1] / (centred @ centred or 1))
