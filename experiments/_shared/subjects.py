"""The signs that a column names subjects, each of whom has several rows."""

import math

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from .columns import named_like_id, words_of
from .features import GAP, Floats, Integers

SUBJECT_WORDS = {"subject", "patient", "participant", "respondent", "individual"}
FEWEST_SUBJECTS = 5
FEWEST_NAMED_RUNS, FEWEST_NUMBERED_RUNS, ROWS_PER_RUN = 10, 20, 3
# A panel has one row for each subject and time. Chance must not be able to explain that.
FEWEST_CHANCE_CLASHES, TOLERATED_CLASHES = 8, 0.02
EXAMINED_ROWS = 20_000


def find_subject(frame: pd.DataFrame, clocks: list[Floats]) -> str:
    """The column with the strongest sign of it; among equals, text, then the most levels."""
    strengths = {}
    crowds = [_most_at_once(times) for times in clocks]
    for name in frame.columns:
        if (codes := _repeated_labels(frame[name])) is None:
            continue
        # One time cannot hold far more rows than there are subjects. That spares most the test.
        possible = (
            times for times, crowd in zip(clocks, crowds, strict=True) if crowd <= 2 * codes.max()
        )
        signs = (
            any(is_panel(codes, times) for times in possible),
            named_like_id(name) or " ".join(words_of(name)) in SUBJECT_WORDS,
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


def is_panel(subjects: Integers, times: Floats) -> bool:
    known = np.flatnonzero((subjects != GAP) & ~np.isnan(times))[:EXAMINED_ROWS]
    subjects, moments = subjects[known], pd.factorize(times[known])[0]
    clashes_by_chance = _pairs(subjects) * _pairs(moments) / max(1, math.comb(len(known), 2))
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
