"""Checks for the faults that make a regression's score misleading."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np
import pandas as pd

from .columns import named_like_id
from .features import GAP, Floats, Integers
from .tables import Table

GIVEAWAY_R2 = 0.99
COLLINEAR_VIF = 1_000
ROWS_PER_COEFFICIENT = 5


@dataclass(frozen=True)
class Check:
    check: str
    finding: str
    status: Literal["ok", "note", "problem"] = "ok"


def checks_table(checks: Iterable[Check]) -> pd.DataFrame:
    """The `checks` result. Each problem is also a warning, which the command prints."""
    found = list(checks)
    for check in found:
        if check.status == "problem":
            warnings.warn(f"{check.check}: {check.finding}", stacklevel=2)
    return pd.DataFrame([asdict(check) for check in found])


def data_checks(train: Table, test: Table) -> list[Check]:
    """Every check that needs no model. `enough_rows` and `gain` are the other two."""
    return [
        leakage(train),
        identifiers(train),
        duplicates(train, test),
        redundancy(train),
        omissions(train),
        novelty(train, test),
    ]


def leakage(train: Table) -> Check:
    """Looks for one column that all but fixes the target, in value, in rank or by its levels."""
    sample = train[:: 1 + len(train) // 5_000]
    features, y = sample.features, sample.y
    shares = [_explained_by_number(x, y) for x in features.numbers.T]
    shares += [_explained_by_levels(codes, y) for codes in features.codes.T]
    names = [n for n, share in zip(features.names, shares, strict=True) if share > GIVEAWAY_R2]
    if not names:
        return Check("Target leakage", "No single feature gives the target away.")
    finding = (
        f"The target follows almost exactly from {_quoted(names)}. "
        "Drop any feature that would not be known before the target is."
    )
    return Check("Target leakage", finding, "problem")


def identifiers(train: Table) -> Check:
    if used := [name for name in train.features.number_names if named_like_id(name)]:
        finding = f"Named like an id but used as a quantity: {_quoted(used)}. Consider dropping."
        return Check("Ids as features", finding, "problem")
    if ids := [name for name, why in train.left_out.items() if why == "an id"]:
        return Check("Ids as features", f"None: the model does not see {_quoted(ids)}.")
    return Check("Ids as features", "No feature looks like an id.")


def duplicates(train: Table, test: Table) -> Check:
    seen = _fingerprints(train)
    copies = int(np.isin(_fingerprints(test), seen).sum())
    if not copies:
        return Check("Duplicate rows", "No held-out row repeats a training row.")
    finding = f"Held-out rows that repeat a training row exactly: {copies:,} of {len(test):,}."
    if copies < 0.05 * len(test):
        return Check("Duplicate rows", finding, "note")
    return Check("Duplicate rows", f"{finding} If they are copies, scores flatter.", "problem")


def redundancy(train: Table) -> Check:
    features, title = train.features, "Constant or collinear columns"
    columns = zip(features.names, [*features.numbers.T, *features.codes.T], strict=True)
    constant = [name for name, values in columns if len(pd.unique(values)) == 1]
    inflation = zip(features.number_names, _variance_inflation(features.numbers), strict=True)
    collinear = [name for name, factor in inflation if factor > COLLINEAR_VIF]
    findings = [f"Constant in training: {_quoted(constant)}."] if constant else []
    if collinear:
        findings += [f"Collinear, so their separate effects are unknown: {_quoted(collinear)}."]
    if not findings:
        return Check(title, "No column is constant, and no numeric one follows from the others.")
    return Check(title, " ".join(findings), "problem" if collinear else "note")


def omissions(train: Table, *also: str) -> Check:
    """What was left out. `also` are the study's own sentences, about outliers for example."""
    findings = list(also)
    if train.unlabelled:
        findings += [f'Rows with no value of "{train.target}": {train.unlabelled:,}.']
    for reason in dict.fromkeys(train.left_out.values()):
        names = [name for name, why in train.left_out.items() if why == reason]
        findings += [f"Not used ({reason}): {_quoted(names)}."]
    if not findings:
        return Check("Left out", "Every row and column is used.")
    return Check("Left out", " ".join(findings), "problem" if train.unlabelled else "note")


def novelty(train: Table, test: Table) -> Check:
    known, new, title = train.features, test.features, "Unseen levels or ranges"
    low, high = np.fmin.reduce(known.numbers), np.fmax.reduce(known.numbers)
    outside = (new.numbers < low) | (new.numbers > high)
    far = (new.numbers < 2 * low - high) | (new.numbers > 2 * high - low)
    unseen = test.new_levels.copy()
    for position, codes in enumerate(new.codes.T):
        unseen[:, position] |= (codes != GAP) & ~np.isin(codes, known.codes[:, position])
    findings = [
        f"Held-out rows with {what}: {cells.any(axis=1).sum():,} of {len(test):,}, "
        f"in {_quoted([names[column] for column in np.flatnonzero(cells.any(axis=0))])}."
        for what, cells, names in [
            ("a level that training never saw", unseen, new.category_names),
            ("a number outside the training range", outside, new.number_names),
        ]
        if cells.any()
    ]
    if not findings:
        return Check(title, "Held-out rows stay within what training saw.")
    serious = (unseen.any(axis=1) | far.any(axis=1)).mean() > 0.05
    return Check(title, " ".join(findings), "problem" if serious else "note")


def enough_rows(rows: int, coefficients: int) -> Check:
    finding = f"A fit has {rows:,} rows for {coefficients:,} coefficients"
    if rows >= ROWS_PER_COEFFICIENT * coefficients:
        return Check("Enough rows", f"{finding}.")
    finding += f": fewer than {ROWS_PER_COEFFICIENT} for each, so they are poorly determined."
    return Check("Enough rows", finding, "problem")


def gain(error: float, error_of_mean: float, measure: str = "MSE") -> Check:
    """Compares the model's held-out error with that of predicting the training mean."""
    title = "Gain over the mean"
    if not error < error_of_mean:
        return Check(title, f"Held-out {measure} is no lower than that of the mean.", "problem")
    share = 1 - error / error_of_mean
    amount = "over 99.9%" if share > 0.999 else f"{share:.1%}"
    finding = f"Held-out {measure} is {amount} below that of the mean."
    return Check(title, finding, "ok" if share > 0.02 else "problem")


def _explained_by_number(x: Floats, y: Floats) -> float:
    x, y = x[~np.isnan(x)], y[~np.isnan(x)]
    if len(x) < 10 or min(x.std(), y.std()) == 0:
        return 0.0
    values = pd.DataFrame({"x": x, "y": y})
    return max(float(pair.corr().to_numpy()[0, 1]) ** 2 for pair in (values, values.rank()))


def _explained_by_levels(codes: Integers, y: Floats) -> float:
    """Adjusted R², since many small levels fit any target."""
    _, level, counts = np.unique(codes, return_inverse=True, return_counts=True)
    spare = len(y) - len(counts)
    if spare < 10 or y.std() == 0:
        return 0.0
    residuals = y - (np.bincount(level, y) / counts)[level]
    return float(1 - residuals @ residuals / spare / y.var(ddof=1))


def _variance_inflation(numbers: Floats) -> Floats:
    """1 / (1 − R²) of each column on the others; 0 for a constant one."""
    frame = pd.DataFrame(numbers)
    varies = (frame.max() > frame.min()).to_numpy()
    scores = ((frame - frame.mean()) / frame.std()).fillna(0).to_numpy()[:, varies]
    values, vectors = np.linalg.eigh(scores.T @ scores / (len(scores) - 1))
    factors = np.zeros(len(varies))
    factors[varies] = vectors**2 @ (1 / np.maximum(values, 1e-12))
    return factors


def _fingerprints(table: Table) -> Integers:
    cells = np.column_stack([table.features.numbers, table.features.codes, table.y])
    return pd.util.hash_pandas_object(pd.DataFrame(cells), index=False).to_numpy()


def _quoted(names: Sequence[str], most: int = 4) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown
