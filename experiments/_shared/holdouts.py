"""Splits that keep later rows or whole subjects from training, and what their scores mean."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .checks import Check, is_gain
from .columns import as_labels, as_times
from .dependence import Dependence
from .features import GAP, Integers
from .wording import count, number

GROUP_FOLDS = 5
ROWS_FOR_ONE_FOLD = 10_000  # so many are scored well enough by one fold
FEWEST_TRAINING_ROWS = 4
COVERAGE, LOW_COVERAGE = 0.9, 0.8
WORSE_MSE = 1.5  # times the error on random rows


@dataclass(frozen=True)
class Holdout:
    """Positions of the training and the held-out rows, once or for several folds."""

    scheme: Literal["forward", "by_group"]
    column: str | None  # None for the order of the file
    splits: list[tuple[Integers, Integers]]
    start: str | None = None  # the first time that is held out
    groups: int | None = None
    parts: int | None = None  # into which the groups are dealt

    @property
    def title(self) -> str:
        if self.scheme == "by_group":
            return "By group"
        return "Forward in time" if self.column else "Forward in the file"

    @property
    def rows(self) -> int:
        return sum(len(held_out) for _, held_out in self.splits)


@dataclass(frozen=True)
class Verdict:
    """A holdout's score beside that of random splits."""

    scheme: str
    title: str
    column: str | None
    start: str | None
    groups: int | None
    parts: int | None
    folds: int
    rows: int
    measure: str
    error: float
    random_error: float
    coverage: float | None
    worse: bool
    beats_mean: bool
    too_narrow: bool
    flatters: bool  # what the random splits do, if either of those faults is there


def holdouts(dependence: Dependence, share: float, seed: int) -> list[Holdout]:
    """None where rows are independent. `share` is the part of a series that is held out."""
    found = []
    if dependence.time is not None:
        found.append(_forward(dependence.time, dependence.time_name, share))
    if dependence.subject is not None:
        found.append(_by_group(dependence.subject, seed))
    return [holdout for holdout in found if _can_be_fitted(holdout)]


def judge(
    holdout: Holdout,
    error: float,
    *,
    random_error: float,
    error_of_mean: float,
    measure: str = "MSE",
    coverage: float | None = None,
    rounding: float = 0,
) -> Verdict:
    worse = is_worse(error - rounding, random_error, measure)
    too_narrow = coverage is not None and is_too_narrow(coverage, holdout.rows)
    return Verdict(
        scheme=holdout.scheme,
        title=holdout.title,
        column=holdout.column,
        start=holdout.start,
        groups=holdout.groups,
        parts=holdout.parts,
        folds=len(holdout.splits),
        rows=holdout.rows,
        measure=measure,
        error=error,
        random_error=random_error,
        coverage=coverage,
        worse=worse,
        beats_mean=is_gain(error, error_of_mean),
        too_narrow=too_narrow,
        flatters=worse or too_narrow,
    )


def is_worse(error: float, random_error: float, measure: str) -> bool:
    allowed = WORSE_MSE if measure == "MSE" else WORSE_MSE**0.5
    return bool(error > allowed * random_error)


def is_too_narrow(coverage: float, rows: int) -> bool:
    """Well short of what is intended, and by more than two standard errors."""
    chance = 2 * (COVERAGE * (1 - COVERAGE) / rows) ** 0.5
    return bool(coverage < min(LOW_COVERAGE, COVERAGE - chance))


def holdout_checks(dependence: Dependence, verdicts: list[Verdict]) -> list[Check]:
    title = "Time and groups"
    if verdicts:
        return [_check(verdict) for verdict in verdicts]
    if dependence.time is not None or dependence.subject is not None:
        finding = "Rows run in time or repeat by group, but are too few to validate that way."
        return [Check(title, finding, "problem")]
    if dependence.declined:
        return [Check(title, "Validation is by random splits alone, as asked.", "note")]
    if dependence.idle_clock:
        finding = f'Rows are in order of "{dependence.idle_clock}", but the target has no trend.'
        return [Check(title, finding)]
    return [Check(title, "No column shows that rows run in time or repeat by group.")]


def unfamiliar(train: Dependence, new: Dependence, rows: int) -> dict[str, NDArray[np.bool_]]:
    """By scheme, the new rows that are not known to lie within training's times or groups."""
    marks = dict.fromkeys(["forward", "by_group"], np.ones(rows, bool))
    if train.time is not None and new.time is not None:
        known, times = as_times(train.time), as_times(new.time)
        if known is not None and times is not None:
            marks["forward"] = ~(times <= np.nanmax(known))
    if train.subject is not None and new.subject is not None:
        marks["by_group"] = ~as_labels(new.subject).isin(train.subject.dropna()).to_numpy()
    return marks


def _forward(time: pd.Series, name: str | None, share: float) -> Holdout:
    """The cut falls between two times, as near to the share as their ties allow."""
    times = as_times(time)
    if times is None or np.isnan(times).all():
        return Holdout("forward", name, [])
    known = np.sort(times[~np.isnan(times)])
    starts, earlier = np.unique(known, return_index=True)
    distance = np.where(earlier > 0, np.abs(earlier - (1 - share) * len(known)), np.inf)
    start = starts[distance.argmin()]
    split = np.flatnonzero(times < start), np.flatnonzero(times >= start)
    return Holdout("forward", name, [split], start=_moment(time.iloc[np.argmax(times == start)]))


def _moment(value: object) -> str:
    if isinstance(value, float):
        return number(value, 6)
    return str(value).removesuffix(" 00:00:00")


def _by_group(subject: pd.Series, seed: int) -> Holdout:
    """Rows with no group might belong to any, so they take no part."""
    codes, groups = pd.factorize(subject)
    folds = min(GROUP_FOLDS, len(groups))
    fold_of_group = np.random.default_rng(seed).permutation(len(groups)) % max(1, folds)
    known = np.flatnonzero(codes != GAP)
    fold = fold_of_group[codes[known]]
    scored = min(folds, 1) if len(codes) > ROWS_FOR_ONE_FOLD else folds
    splits = [(known[fold != k], known[fold == k]) for k in range(scored)]
    return Holdout("by_group", str(subject.name), splits, groups=len(groups), parts=folds)


def _can_be_fitted(holdout: Holdout) -> bool:
    return min((len(train) for train, _ in holdout.splits), default=0) >= FEWEST_TRAINING_ROWS


def _check(verdict: Verdict) -> Check:
    if verdict.scheme == "by_group":
        rows = f'values of "{verdict.column}" that training never saw'
    else:
        order = f'by "{verdict.column}"' if verdict.column else "of the file"
        rows = f"the last {count(verdict.rows)} rows {order}"
    finding = (
        f"On {rows}, {verdict.measure} is {number(verdict.error)}, "
        f"against {number(verdict.random_error)} on random rows."
    )
    if verdict.coverage is not None:
        finding += f" The 90% intervals hold {verdict.coverage:.0%}."
    return Check(verdict.title, finding, "problem" if verdict.flatters else "ok")
