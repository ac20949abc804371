"""Checks for the faults that make a regression's score misleading."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np
import pandas as pd

from .columns import AN_ID, as_labels, named_like_id
from .features import GAP, Floats, Integers, explained_by_levels, ranks
from .tables import A_SUBJECT, Table
from .wording import count, quoted

GIVEAWAY_R2 = 0.99
NEARLY_COLLINEAR_VIF, COLLINEAR_VIF = 100, 1_000
ROWS_PER_COEFFICIENT, ROWS_PER_EFFECTIVE, FEWEST_PENALISED_ROWS = 5, 2, 30
EXAMINED_ROWS = 5_000
FEWEST_PAIRS = 10
FEW_ROWS = 0.05  # a fault in a smaller share of the held-out rows is only noted
LEAST_GAIN = 0.02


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


def data_checks(train: Table, test: Table, inflation: Mapping[str, float]) -> list[Check]:
    """Every check that needs no model. `inflation` is that of `variance_inflation`."""
    return [
        leakage(train),
        identifiers(train),
        duplicates(train, test),
        redundancy(train, inflation),
        omissions(train),
        novelty(train, test),
    ]


def leakage(train: Table) -> Check:
    """Looks for one column that all but fixes the target, in value, in rank or by its levels."""
    sample = train[:: 1 + len(train) // EXAMINED_ROWS]
    features, y = sample.features, sample.y
    shares = [_explained_by_number(x, y) for x in features.numbers.T]
    shares += [explained_by_levels(codes, y) for codes in features.codes.T]
    names = [n for n, share in zip(features.names, shares, strict=True) if share > GIVEAWAY_R2]
    if not names:
        return Check("Target leakage", "No single feature gives the target away.")
    finding = (
        f"The target follows almost exactly from {quoted(names)}. "
        "Drop any feature that would not be known before the target is."
    )
    return Check("Target leakage", finding, "problem")


def identifiers(train: Table) -> Check:
    if used := [name for name in train.features.number_names if named_like_id(name)]:
        finding = f"Named like an id but used as a quantity: {quoted(used)}. Consider dropping."
        return Check("Ids as features", finding, "problem")
    subject = train.dependence.subject_name
    if train.group_is_feature:
        finding = f'"{subject}" names the groups, so it is used as a category, not a quantity.'
        return Check("Ids as features", finding, "note")
    if ids := [name for name, why in train.left_out.items() if why in (AN_ID, A_SUBJECT)]:
        return Check("Ids as features", f"None: the model does not see {quoted(ids)}.")
    return Check("Ids as features", "No feature looks like an id.")


def duplicates(train: Table, test: Table) -> Check:
    by_subject = train.dependence.subject is not None and test.dependence.subject is not None
    seen, new = (_fingerprints(table, by_subject) for table in (train, test))
    copies = int(np.isin(new, seen).sum())
    if not copies:
        return Check("Duplicate rows", "No held-out row repeats a training row.")
    finding = (
        f"Held-out rows that repeat a training row exactly: {count(copies)} of {count(len(test))}."
    )
    if copies < FEW_ROWS * len(test):
        return Check("Duplicate rows", finding, "note")
    return Check("Duplicate rows", f"{finding} If they are copies, scores flatter.", "problem")


def collinear(inflation: Mapping[str, float]) -> list[str]:
    """The columns that are close to collinear, or worse."""
    return [name for name, factor in inflation.items() if factor > NEARLY_COLLINEAR_VIF]


def redundancy(train: Table, inflation: Mapping[str, float]) -> Check:
    features, title = train.features, "Constant or collinear columns"
    columns = zip(features.names, [*features.numbers.T, *features.codes.T], strict=True)
    constant = [name for name, values in columns if len(pd.unique(values)) == 1]
    findings = [f"Constant in training: {quoted(constant)}."] if constant else []
    is_serious = max(inflation.values(), default=0) > COLLINEAR_VIF
    if names := collinear(inflation):
        effects = "unknown" if is_serious else "uncertain"
        findings += [
            f"Close to collinear, so their separate effects are {effects}: {quoted(names)}."
        ]
    if not findings:
        return Check(title, "No column is constant, and no numeric one follows from the others.")
    return Check(title, " ".join(findings), "problem" if is_serious else "note")


def omissions(train: Table) -> Check:
    findings = []
    if train.unlabelled:
        findings += [f'Rows with no value of "{train.target}": {count(train.unlabelled)}.']
    for reason in dict.fromkeys(train.left_out.values()):
        names = [name for name, why in train.left_out.items() if why == reason]
        findings += [f"Not used ({reason}): {quoted(names)}."]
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
        f"Held-out rows with {what}: {count(cells.any(axis=1).sum())} of {count(len(test))}, "
        f"in {quoted([names[column] for column in np.flatnonzero(cells.any(axis=0))])}."
        for what, cells, names in [
            ("a level that training never saw", unseen, new.category_names),
            ("a number outside the training range", outside, new.number_names),
        ]
        if cells.any()
    ]
    if not findings:
        return Check(title, "Held-out rows stay within what training saw.")
    serious = (unseen.any(axis=1) | far.any(axis=1)).mean() > FEW_ROWS
    return Check(title, " ".join(findings), "problem" if serious else "note")


def enough_rows(rows: int, coefficients: int, effective: float | None = None) -> Check:
    """`effective` is the trace of the hat matrix, where a penalty holds the coefficients back."""
    title = "Enough rows"
    finding = f"A fit has {count(rows)} rows for {count(coefficients)} coefficients"
    if rows >= ROWS_PER_COEFFICIENT * coefficients:
        return Check(title, f"{finding}.")
    if effective is None:
        finding += f": fewer than {ROWS_PER_COEFFICIENT} for each, so they are poorly determined."
        return Check(title, finding, "problem")
    finding += f", so it leans on its penalty, which leaves in effect {count(effective)}."
    if rows < FEWEST_PENALISED_ROWS:
        return Check(title, f"{finding} So few rows cannot choose that penalty well.", "problem")
    if rows < ROWS_PER_EFFECTIVE * effective:
        return Check(title, f"{finding} That comes close to learning rows by heart.", "problem")
    return Check(title, finding, "note")


def is_gain(error: float, other: float) -> bool:
    """Whether the first error is lower by enough to matter."""
    return bool(error < (1 - LEAST_GAIN) * other)


def gain(error: float, error_of_mean: float, measure: str = "MSE") -> Check:
    """Compares the model's held-out error with that of predicting the training mean."""
    title = "Gain over the mean"
    if not error < error_of_mean:
        return Check(title, f"Held-out {measure} is no lower than that of the mean.", "problem")
    finding = f"Held-out {measure} is {share_saved(error, error_of_mean)} below that of the mean."
    return Check(title, finding, "ok" if is_gain(error, error_of_mean) else "problem")


def share_saved(error: float, other: float) -> str:
    share = f"{1 - error / other:.1%}"
    return "over 99.9%" if share == "100.0%" else share


def variance_inflation(names: Sequence[str], numbers: Floats) -> dict[str, float]:
    """1 / (1 − R²) of each column on the others; 0 for a constant one."""
    frame = pd.DataFrame(numbers)
    varies = (frame.max() > frame.min()).to_numpy()
    scores = ((frame - frame.mean()) / frame.std()).fillna(0).to_numpy()[:, varies]
    values, vectors = np.linalg.eigh(scores.T @ scores / (len(scores) - 1))
    factors = np.zeros(len(varies))
    factors[varies] = vectors**2 @ (1 / np.maximum(values, 1e-12))
    return dict(zip(names, factors.tolist(), strict=True))


def _explained_by_number(x: Floats, y: Floats) -> float:
    x, y = x[~np.isnan(x)], y[~np.isnan(x)]
    if len(x) < FEWEST_PAIRS or min(x.std(), y.std()) == 0:
        return 0.0
    pairs = [(x / x.std(), y / y.std()), (ranks(x), ranks(y))]
    return max(float(np.corrcoef(*pair)[0, 1]) ** 2 for pair in pairs)


def _fingerprints(table: Table, by_subject: bool) -> Integers:
    """Two subjects may well have the same readings, and neither is a copy."""
    cells = pd.DataFrame(np.column_stack([table.features.numbers, table.features.codes, table.y]))
    if by_subject and table.dependence.subject is not None:
        cells["subject"] = as_labels(table.dependence.subject).to_numpy()
    return pd.util.hash_pandas_object(cells, index=False).to_numpy()
