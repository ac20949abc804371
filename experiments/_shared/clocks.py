"""The signs that a column, or the order of the file, is time."""

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from .columns import as_times, words_of
from .features import Floats, Integers, explained_by_levels, ranks, stretches
from .subjects import EXAMINED_ROWS, is_panel

CALENDAR_WORDS = {"date", "datetime", "timestamp", "year", "yr"}
CLOCK_WORDS = CALENDAR_WORDS | {
    *("time", "period", "quarter", "month", "week", "day", "hour"),
    *("years", "months", "weeks", "days", "wave", "visit", "trend"),
}
SUBJECTS_CLOCKS = {"age", "t"}  # time only where the same subject is seen again
BIRTH_WORDS = {"birth", "birthday", "birthdate", "born", "dob"}

FEWEST_TIMES, LEAST_FILLED = 3, 0.8
DRIFT_STRETCHES, DRIFT_R2 = 10, 0.03
SERIES_ROWS, SERIES_CORRELATION = 20, 0.5
SORTED_SHARE = 0.98


def possible_clocks(frame: pd.DataFrame) -> dict[str, Floats]:
    """The times of each column whose type or name suggests that it has any."""
    found = {name: as_times(frame[name]) for name in frame.columns if _is_like_clock(frame[name])}
    return {name: times for name, times in found.items() if times is not None}


def find_time(
    frame: pd.DataFrame, clocks: dict[str, Floats], subject: pd.Series | None, y: Floats
) -> tuple[str | None, str | None]:
    """The time, or failing that a clock that orders the rows without moving y."""
    subjects = np.zeros(len(y), int) if subject is None else pd.factorize(subject)[0]
    distinct = {name: pd.Series(times).nunique() for name, times in clocks.items()}
    idle = None
    for name in sorted(clocks, key=lambda name: -distinct[name]):
        column, times = frame[name], clocks[name]
        if distinct[name] < FEWEST_TIMES or (_is_subjects_clock(column) and subject is None):
            continue
        makes_panel = subject is not None and is_panel(subjects, times)
        is_ordered = _runs_one_way(times, subjects)
        if _is_calendar(column) or makes_panel or (is_ordered and _drifts(times, y)):
            return name, None
        idle = idle or (name if is_ordered else None)
    return None, idle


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


def _is_like_clock(column: pd.Series) -> bool:
    words = words_of(column.name)
    is_named = bool(words & CLOCK_WORDS) or _is_subjects_clock(column)
    if words & BIRTH_WORDS or not (is_named or is_datetime64_any_dtype(column)):
        return False
    return column.count() >= LEAST_FILLED * len(column)


def _is_subjects_clock(column: pd.Series) -> bool:
    return str(column.name).strip().lower() in SUBJECTS_CLOCKS


def _is_calendar(column: pd.Series) -> bool:
    words = words_of(column.name)
    return is_datetime64_any_dtype(column) or (bool(words) and words <= CALENDAR_WORDS)


def _runs_one_way(times: Floats, subjects: Integers) -> bool:
    order = np.argsort(subjects, kind="stable")
    steps = np.diff(times[order])[np.diff(subjects[order]) == 0]
    return bool((steps > 0).any() != (steps < 0).any())


def _drifts(times: Floats, y: Floats) -> bool:
    known = ~np.isnan(times + y)
    periods = stretches(times[known], DRIFT_STRETCHES)
    return explained_by_levels(periods, ranks(y[known])) > DRIFT_R2


def _neighbours_correlation(values: Floats) -> float:
    centred = values - values.mean()
    return float(centred[1:] @ centred[:-1] / (centred @ centred or 1))
