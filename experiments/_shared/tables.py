"""A file as a target and its features, and its split into training and test rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_datetime64_any_dtype

from report import InputError, read_table

from .clocks import is_series
from .columns import (
    AN_ID,
    LARGEST,
    as_labels,
    as_numbers,
    find_column,
    holds_numbers,
    matching,
    named_like_id,
    why_no_feature,
)
from .dependence import Dependence, find_dependence, in_file_order
from .features import GAP, Features, Floats, Integers

MIN_ROWS = 5
MOST_NUMBERED_SUBJECTS = 300
A_SUBJECT = "a group's number"
LIMITS = {"rows": 500_000, "feature columns": 500, "levels in its text columns": 2_000}


@dataclass(frozen=True)
class Table:
    """Rows of one file. Indexing selects rows."""

    source: str
    target: str
    features: Features
    y: Floats  # NaN only in a test file, where it gives no target
    rows: Integers  # positions among the file's data rows, from 0
    id_name: str  # "row" where the file has no id
    ids: NDArray[Any]
    new_levels: NDArray[np.bool_]  # the codes that are GAP because training lacks their level
    left_out: dict[str, str]  # each column that is no feature, and why
    dependence: Dependence
    header: pd.DataFrame  # the file as read, with no rows: its columns and conventions
    unlabelled: int = 0  # rows left out for want of a target

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: NDArray[Any] | slice) -> Self:
        by_row = ("features", "y", "rows", "ids", "new_levels", "dependence")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_row})

    @property
    def group_is_feature(self) -> bool:
        return self.dependence.subject_name in self.features.names

    @property
    def dates(self) -> list[str]:
        """The features that are dates, and so count in years."""
        names = self.features.number_names
        return [name for name in names if is_datetime64_any_dtype(self.header[name])]


def read(path: Path, drop: Sequence[str] = (), time: str | None = None) -> pd.DataFrame:
    """Dropped columns stay text, so that no cell of theirs can stop a study."""
    return read_table(path, text=[name for name in drop if not (time and matching(time, [name]))])


def load(
    path: Path,
    target: str,
    drop: Sequence[str] = (),
    time: str | None = None,
    group: str | None = None,
) -> Table:
    """The file's rows that have a target."""
    return from_frame(read(path, drop, time), path.name, target, drop, time, group)


def from_frame(
    frame: pd.DataFrame,
    source: str,
    target: str,
    drop: Sequence[str] = (),
    time: str | None = None,
    group: str | None = None,
    most_numbered_subjects: int = MOST_NUMBERED_SUBJECTS,
) -> Table:
    """As `load`. Subjects' numbers become a category, or if there are too many, are left out."""
    target = find_column(target, frame.columns, source)
    left_out = {find_column(name, frame.columns, source): "as asked" for name in drop}
    if target in left_out:
        raise InputError(f'"{target}" is the target, so it cannot be dropped.')
    if any(name and matching(name, frame.columns) == target for name in (time, group)):
        raise InputError(f'"{target}" is the target, so it cannot be the time or the group.')
    _within_limit(source, "rows", len(frame))
    y = _target(frame[target], source)

    names = [name for name in frame.columns if name != target and name not in left_out]
    _within_limit(source, "feature columns", len(names))
    reasons = {name: why_no_feature(frame[name]) for name in frame.columns if name != target}
    if len(names) == 1 and reasons[names[0]] == AN_ID and holds_numbers(frame[names[0]]):
        reasons[names[0]] = None  # a lone column of numbers is meant as the feature
    left_out |= {name: why for name in names if (why := reasons[name])}
    names = [name for name in names if name not in left_out]

    lone_feature = names if len(names) == 1 else []
    dependence = find_dependence(frame.drop(columns=target), source, y, time, group, lone_feature)
    subject = dependence.subject_name
    is_numbered = subject in names and holds_numbers(frame[subject])
    if subject and is_numbered and frame[subject].nunique() > most_numbered_subjects:
        left_out[subject] = A_SUBJECT
        names.remove(subject)
    if not names:
        raise InputError(f'{source} has no column left from which to predict "{target}".')

    features = _learn_features(frame[names], source, subject)
    is_unordered = time is None and dependence.time is None and dependence.subject is None
    if is_unordered and not lone_feature and is_series(features.numbers, y):
        dependence = in_file_order(dependence, len(frame))

    ids = [name for name, why in reasons.items() if why == AN_ID]
    id_name = max(ids, key=named_like_id, default=None)
    rows, labelled = np.arange(len(frame)), ~np.isnan(y)
    return Table(
        source=source,
        target=target,
        features=features,
        y=y,
        rows=rows,
        id_name=id_name or "row",
        ids=frame[id_name].to_numpy() if id_name else rows,
        new_levels=np.zeros(features.codes.shape, bool),
        left_out=left_out,
        dependence=dependence,
        header=frame.iloc[:0].copy(),
        unlabelled=int((~labelled).sum()),
    )[labelled]


def load_like(path: Path, train: Table) -> Table:
    """Every row of a test file, in the training file's conventions, columns and levels."""
    typed = [name for name in train.header.columns if holds_numbers(train.header[name])]
    needed = {*train.features.names, train.target, train.id_name, *train.dependence.names}
    frame = read_table(path, only=needed.intersection(typed), like=train.header)
    return from_frame_like(frame, path.name, train)


def from_frame_like(frame: pd.DataFrame, source: str, train: Table) -> Table:
    like = train.features
    _within_limit(source, "rows", len(frame))
    frame = frame.rename(columns={find_column(n, frame.columns, source): n for n in like.names})
    features = _features(frame, source, like.number_names, like.category_names, like.levels)
    filled = frame[list(like.category_names)].notna().to_numpy(bool)
    target, id_name = (matching(name, frame.columns) for name in (train.target, train.id_name))
    rows = np.arange(len(frame))
    return Table(
        source=source,
        target=train.target,
        features=features,
        y=as_numbers(frame[target], source) if target else np.full(len(frame), np.nan),
        rows=rows,
        id_name=train.id_name if id_name else "row",
        ids=frame[id_name].to_numpy() if id_name else rows,
        new_levels=filled & (features.codes == GAP),
        left_out=train.left_out,
        dependence=train.dependence.in_other_file(frame),
        header=train.header,
    )


def split(
    rows: int, share: float, seed: int | np.random.Generator, parameter: str = "test_size"
) -> tuple[Integers, Integers]:
    """Positions of the training rows and of the share held out, each in ascending order."""
    if not 0 < share < 1:
        raise InputError(f"{parameter} must lie between 0 and 1, not {share:g}.")
    if isinstance(seed, int) and seed < 0:
        raise InputError(f"seed must be 0 or more, not {seed}.")
    held_out = max(1, round(rows * share))
    if rows - held_out < 2:
        raise InputError(f"{parameter} {share:g} leaves fewer than 2 of {rows} rows to train on.")
    order = np.random.default_rng(seed).permutation(rows)
    return np.sort(order[held_out:]), np.sort(order[:held_out])


def _target(column: pd.Series, source: str) -> Floats:
    y = as_numbers(column, source)
    known = y[~np.isnan(y)]
    if len(known) < MIN_ROWS:
        raise InputError(
            f'{source} has a value of "{column.name}" in {len(known)} of its rows; '
            f"a study needs at least {MIN_ROWS}."
        )
    if np.ptp(known) < 1 / LARGEST:
        raise InputError(f'"{column.name}" is constant in {source}: there is nothing to predict.')
    return y


def _learn_features(frame: pd.DataFrame, source: str, subject: str | None) -> Features:
    numbers = tuple(n for n in frame.columns if holds_numbers(frame[n]) and n != subject)
    categories = tuple(name for name in frame.columns if name not in numbers)
    levels = tuple(tuple(sorted(_factorised(frame[name])[1])) for name in categories)
    _within_limit(source, "levels in its text columns", sum(map(len, levels)))
    return _features(frame, source, numbers, categories, levels)


def _factorised(column: pd.Series) -> tuple[Integers, list[str]]:
    codes, labels = pd.factorize(as_labels(column).array)
    return codes, labels.tolist()


def _features(
    frame: pd.DataFrame,
    source: str,
    number_names: tuple[str, ...],
    category_names: tuple[str, ...],
    levels: tuple[tuple[str, ...], ...],
) -> Features:
    numbers = np.empty((len(frame), len(number_names)))
    for position, name in enumerate(number_names):
        numbers[:, position] = as_numbers(frame[name], source)
    codes = np.empty((len(frame), len(category_names)), np.intp)
    for position, (name, known) in enumerate(zip(category_names, levels, strict=True)):
        own_codes, labels = _factorised(frame[name])
        code_of = {level: code for code, level in enumerate(known)}
        recoded = np.array([*(code_of.get(label, GAP) for label in labels), GAP])
        codes[:, position] = recoded[own_codes]
    return Features(numbers, codes, number_names, category_names, levels)


def _within_limit(source: str, what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise InputError(
            f"{source} has {count:,} {what}, and the limit is {LIMITS[what]:,}. "
            f"{'Use a sample of them' if what == 'rows' else 'Leave some columns out with drop'}."
        )
