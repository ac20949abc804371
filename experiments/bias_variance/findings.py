"""What the report says about a study: its checks, and the facts that its prose needs."""

from typing import Any

import numpy as np
import sklearn

from .._shared import checks
from .._shared.checks import Check
from .points import NOISE_DEVIATION, Data
from .polynomials import rounding_error
from .study import Study

NEAR_BEST = 1.05
AGREEING = 1.5


def facts(data: Data, study: Study) -> dict[str, Any]:
    mse, rounding = study.errors.mse, rounding_error(study.test.y)
    most_often, wins = min(study.winners.items(), key=lambda won: (-won[1], won[0]))
    return {
        "origin": data.origin,
        "x": data.names[0],
        "y": data.names[1],
        "training_rows": len(study.train),
        "test_rows": len(study.test),
        "set_rows": sorted({len(rows) for rows in study.sets}),
        "distinct": _fewest_distinct(study),
        "exact": bool(mse.min() <= rounding),
        "near_best": study.degrees[mse <= NEAR_BEST * mse.min() + rounding].tolist(),
        "beats_mean": bool(mse.min() < _error_of_mean(study)),
        "shuffles": study.winners.total(),
        "best_wins": study.winners[study.best],
        "most_often": most_often,
        "most_wins": wins,
        "pooled_degree": study.pooled.degree,
        "difference_noise": study.difference_noise,
        "estimates_agree": _estimates_agree(study),
        "label_noise": study.label_noise,
        "drawn_deviation": NOISE_DEVIATION,
        "raw_first_loss": study.raw.first_loss,
        "scikit_learn_first_loss": study.scikit_learn.first_loss,
        "scikit_learn": sklearn.__version__,
    }


def study_checks(data: Data, study: Study, max_degree: int) -> list[Check]:
    train, test = data.train_table, data.test_table
    return [
        _leakage(data),
        checks.identifiers(train),
        checks.duplicates(train, test),
        _omissions(data),
        checks.novelty(train, test),
        _degree_cap(study, max_degree),
        checks.enough_rows(min(map(len, study.sets)), study.best + 1),
        _noise_check(study),
        checks.gain(float(study.errors.mse.min()), _error_of_mean(study)),
    ]


def _leakage(data: Data) -> Check:
    found = checks.leakage(data.train_table)
    if found.status == "ok":
        return found
    finding = "x all but fixes y: natural for a clean curve, a leak if x was computed from y."
    return Check(found.check, finding, "note")


def _omissions(data: Data) -> Check:
    if data.incomplete:
        return Check("Left out", f"Rows that lack x or y: {data.incomplete:,}.", "problem")
    return Check("Left out", "Every row is used.")


def _degree_cap(study: Study, max_degree: int) -> Check:
    title, degree, distinct = "Collinear columns", len(study.degrees), _fewest_distinct(study)
    if degree == max_degree:
        return Check(title, f"Every set determines all {degree + 1} coefficients.")
    reason = (
        f"one set has only {distinct} distinct values of x"
        if degree == distinct - 1
        else "one set's values of x are too bunched to determine more coefficients"
    )
    return Check(title, f"Degrees stop at {degree}, not {max_degree}: {reason}.", "problem")


def _noise_check(study: Study) -> Check:
    title = "Noise estimates"
    if not study.pooled.noise:
        return Check(title, "The training points lie on a polynomial, to rounding error.")
    if _estimates_agree(study):
        return Check(title, f"The two estimates agree within a factor of {AGREEING}.")
    finding = f"The two estimates differ by more than a factor of {AGREEING}, so neither is sure."
    return Check(title, finding, "problem")


def _estimates_agree(study: Study) -> bool:
    low, high = sorted([study.pooled.noise, study.difference_noise])
    return high <= AGREEING * low


def _fewest_distinct(study: Study) -> int:
    return min(len(np.unique(study.train.x[rows])) for rows in study.sets)


def _error_of_mean(study: Study) -> float:
    return float(np.mean((study.test.y - study.train.y.mean()) ** 2))
