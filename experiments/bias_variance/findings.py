"""What the report says: its verdicts, its checks, and the facts that its prose needs."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import sklearn

from .._shared import checks, holdouts
from .._shared.checks import Check
from .._shared.features import Floats
from .._shared.wording import count, number
from .decomposition import Errors
from .noise import Unevenness, unevenness
from .points import CUBIC, NOISE_DEVIATION, Data
from .polynomials import rounding_error
from .raw_powers import RawFits
from .study import Study, error_of_mean

NEAR_BEST = 1.05
AGREEING = 1.5
CLEAR_RISE = 1.2
WILD = 100  # variance, in units of the least error
STABLE_SHARE = 0.8
EXTRA_POOLED_ROWS = 4

Noise = Literal["none", "confirmed", "overstated", "unsure"]


@dataclass(frozen=True)
class RawOutcome:
    loses_rank_from: int | None
    degree: int  # the highest whose powers do not overflow
    overflows: bool
    bias: float
    stable_bias: float


@dataclass(frozen=True)
class Verdicts:
    outcome: Literal["line only", "exact", "usual"]
    exact: bool
    beats_mean: bool
    degree_cap: Literal["distinct", "bunched"] | None
    least_bias: Literal["first", "between", "last"]
    bias_follows_variance: bool
    variance_rises: bool
    wild_at_last: bool
    true_bias_is_zero: bool
    negative_correction: bool
    raw: RawOutcome
    scikit_learn: RawOutcome
    noise: Noise
    uneven: Unevenness | None
    below_noise: bool
    underfitting: tuple[int, int] | None
    ties: list[int]
    overfitting: tuple[int, int] | None
    stable: bool
    wins_more_often: dict[str, int] | None
    line_is_biased: bool
    holdouts: list[holdouts.Verdict]


def verdicts(
    data: Data, study: Study, table: pd.DataFrame, max_degree: int, held: list[holdouts.Verdict]
) -> Verdicts:
    errors, last, rounding = study.errors, len(study.degrees), rounding_error(study.test.y)
    least_error = errors.mse.min()
    exact = bool(least_error <= rounding)
    ties = study.degrees[errors.mse <= NEAR_BEST * least_error + rounding].tolist()
    most_often, wins = min(study.winners.items(), key=lambda won: (-won[1], won[0]))
    best_wins = study.winners[study.best]
    return Verdicts(
        outcome="line only" if last == 1 else "exact" if exact else "usual",
        exact=exact,
        beats_mean=bool(least_error < error_of_mean(study.train, study.test)),
        degree_cap=degree_cap(study, max_degree),
        least_bias=place_of_least(errors.bias),
        bias_follows_variance=bias_follows_variance(errors),
        variance_rises=bool(errors.variance[-1] > errors.variance[0]),
        wild_at_last=bool(errors.variance[-1] > WILD * least_error),
        true_bias_is_zero=data.is_cubic and last >= CUBIC.degree(),
        negative_correction=bool((table["bias_squared_corrected"] < -rounding).any()),
        raw=_raw_outcome(study.raw, study),
        scikit_learn=_raw_outcome(study.scikit_learn, study),
        noise=noise_verdict(study.pooled.noise, study.difference_noise),
        uneven=unevenness(study.pooled, study.train),
        below_noise=bool(least_error < study.pooled.noise),
        underfitting=_span(1, ties[0] - 1),
        ties=ties,
        overfitting=None if exact else _span(ties[-1] + 1, last),
        stable=best_wins >= STABLE_SHARE * study.winners.total(),
        wins_more_often={"degree": most_often, "wins": wins} if wins > best_wins else None,
        line_is_biased=bool(errors.bias_squared[0] > rounding),
        holdouts=held,
    )


def place_of_least(values: Floats) -> Literal["first", "between", "last"]:
    if values.argmin() == 0:
        return "first"
    return "last" if values.argmin() == len(values) - 1 else "between"


def bias_follows_variance(errors: Errors) -> bool:
    """Whether bias climbs again after its lowest point, with variance there to explain it."""
    least = errors.bias.argmin()
    bias_climbs = errors.bias[-1] > CLEAR_RISE * errors.bias[least]
    return bool(bias_climbs and errors.variance[-1] > errors.variance[least])


def noise_verdict(pooled: float, by_differences: float) -> Noise:
    """What a polynomial leaves over is noise only if neighbouring points scatter as much."""
    if not pooled:
        return "none"
    if pooled > AGREEING * by_differences:
        return "overstated"
    return "unsure" if by_differences > AGREEING * pooled else "confirmed"


def degree_cap(study: Study, max_degree: int) -> Literal["distinct", "bunched"] | None:
    last = len(study.degrees)
    if last == max_degree:
        return None
    return "distinct" if last == _fewest_distinct(study) - 1 else "bunched"


def facts(data: Data, study: Study) -> dict[str, Any]:
    return {
        "origin": data.origin,
        "cubic": data.is_cubic,
        "x": data.names[0],
        "y": data.names[1],
        "named": data.names != ("x", "y"),
        "dated": data.dated,
        "training_rows": len(study.train),
        "test_rows": len(study.test),
        "set_rows": sorted({len(rows) for rows in study.sets}),
        "distinct": _fewest_distinct(study),
        "shuffles": study.winners.total(),
        "best_wins": study.winners[study.best],
        "unanimous": len(study.winners) == 1,
        "pooled_degree": study.pooled.degree,
        "pooled_rows": study.pooled.degree + EXTRA_POOLED_ROWS,
        "difference_noise": study.difference_noise,
        "label_noise": study.label_noise,
        "drawn_deviation": NOISE_DEVIATION,
        "scikit_learn": sklearn.__version__,
    }


def study_checks(data: Data, study: Study, found: Verdicts, max_degree: int) -> list[Check]:
    train, test = data.train_table, data.test_table
    return [
        _leakage(data),
        checks.identifiers(train),
        checks.duplicates(train, test),
        _omissions(data),
        checks.novelty(train, test),
        *holdouts.holdout_checks(data.whole.dependence, found.holdouts),
        _degree_check(study, found, max_degree),
        checks.enough_rows(min(map(len, study.sets)), study.best + 1),
        _noise_check(found),
        checks.gain(float(study.errors.mse.min()), error_of_mean(study.train, study.test)),
    ]


def _raw_outcome(fits: RawFits, study: Study) -> RawOutcome:
    top = int(np.flatnonzero(~np.isnan(fits.bias)).max(initial=0))
    overflows = top + 1 < len(study.degrees)
    return RawOutcome(fits.first_loss, top + 1, overflows, fits.bias[top], study.errors.bias[top])


def _span(low: int, high: int) -> tuple[int, int] | None:
    return (low, high) if low <= high else None


def _leakage(data: Data) -> Check:
    found = checks.leakage(data.train_table)
    if found.status == "ok":
        return found
    finding = "x all but fixes y: natural for a clean curve, a leak if x was computed from y."
    return Check(found.check, finding, "note")


def _omissions(data: Data) -> Check:
    if data.incomplete:
        return Check("Left out", f"Rows that lack x or y: {count(data.incomplete)}.", "problem")
    return Check("Left out", "Every row is used.")


def _degree_check(study: Study, found: Verdicts, max_degree: int) -> Check:
    title, degree = "Collinear columns", len(study.degrees)
    if not found.degree_cap:
        return Check(title, f"Every set determines all {degree + 1} coefficients.")
    reason = {
        "distinct": f"one set has only {_fewest_distinct(study)} distinct values of x",
        "bunched": "one set's values of x are too bunched to determine more coefficients",
    }[found.degree_cap]
    return Check(title, f"Degrees stop at {degree}, not {max_degree}: {reason}.", "problem")


def _noise_check(found: Verdicts) -> Check:
    title = "Noise"
    if found.noise == "none":
        return Check(title, "The training points lie on a polynomial, to rounding error.")
    faults = []
    if found.noise != "confirmed":
        faults += [f"The two estimates differ by more than a factor of {AGREEING}."]
    if uneven := found.uneven:
        faults += [
            f"Its variance runs from {number(uneven.least)} to {number(uneven.most)} with x."
        ]
    if faults:
        return Check(title, " ".join(faults), "problem")
    return Check(
        title, f"Two estimates agree within a factor of {AGREEING}; no change with x is seen."
    )


def _fewest_distinct(study: Study) -> int:
    return min(len(np.unique(study.train.x[rows])) for rows in study.sets)
