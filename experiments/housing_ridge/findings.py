"""What the report says: its verdicts, its checks, and the facts that its prose needs."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from .._shared import checks, holdouts
from .._shared.checks import Check, is_gain
from .._shared.tables import Table
from .._shared.wording import count, number
from . import explanation
from .comparison import Study
from .ridge import PENALTIES
from .scale import Scale
from .submission import Submission

# Tables that the report knows by their row count and total price, whatever the file is called.
KNOWN_TABLES = {(1_465, 264_438_127.0): "ames", (1_460, 264_144_946.0): "kaggle"}
ROWS_TO_JUDGE = 30
CLOSE_COVERAGE = (0.87, 0.93)
ROUNDING = 1e-9


@dataclass(frozen=True)
class Contest:
    one: str
    other: str
    wins: int


@dataclass(frozen=True)
class Verdicts:
    useful: bool  # the tuned ridge beats the mean
    any_useful: bool
    beats_baseline: bool
    log_share: float | None  # of that gain, where logarithms give a part of it
    best: str
    rival: bool  # the best is clearly better than the tuned ridge and the mean
    contests: list[Contest]
    penalty: Literal["smallest", "inside", "largest"]
    coverage: Literal["rough", "narrow", "close", "wide"]
    top_effect: Literal["implausible", "descriptive", "noise"]
    holdouts: list[holdouts.Verdict]
    holdout_rivals: dict[str, str]  # by scheme, a model that clearly does better there
    test: "TestVerdict | None"


@dataclass(frozen=True)
class TestVerdict:
    measure: str
    rows: int
    error: float
    coverage: float
    worse: bool
    too_narrow: bool


def verdicts(study: Study, drivers: pd.DataFrame, submission: Submission | None) -> Verdicts:
    means = study.errors.mean()
    tuned, best = means["Tuned"], str(means.idxmin())
    useful = is_gain(tuned, means["Mean"])
    return Verdicts(
        useful=useful,
        any_useful=is_gain(means[best], means["Mean"]),
        beats_baseline=is_gain(tuned, means["Baseline"]),
        log_share=log_share(means),
        best=best,
        rival=is_gain(means[best], min(tuned, means["Mean"])),
        contests=contests(study.errors),
        penalty=penalty_place(study.first.tuned.final.penalty),
        coverage=coverage_verdict(study.random.coverage, len(study.first.held_out)),
        top_effect=top_effect(drivers["change"], float(np.ptp(study.first.train.y)), useful),
        holdouts=[
            holdouts.judge(
                holdout,
                validation.error("Tuned"),
                random_error=tuned,
                error_of_mean=validation.error("Mean"),
                measure=study.first.scale.measure,
                coverage=validation.coverage,
            )
            for holdout, validation in study.holdouts
        ],
        holdout_rivals=_holdout_rivals(study),
        test=_test_verdict(submission, tuned, study.first.scale.measure),
    )


def log_share(means: pd.Series) -> float | None:
    baseline, tuned = means["Baseline"], means["Tuned"]
    lies_between = "Log" in means and tuned < means["Log"] < baseline
    return (baseline - means["Log"]) / (baseline - tuned) if lies_between else None


def contests(errors: pd.DataFrame) -> list[Contest]:
    """Each model against the simpler one before it, and the tuned one against the yardstick."""
    pairs = [("Log", "Baseline"), ("Tuned", "Log")] if "Log" in errors else [("Tuned", "Baseline")]
    return [
        Contest(one, other, int((errors[one] < (1 - ROUNDING) * errors[other]).sum()))
        for one, other in [*pairs, ("Tuned", "Boosting")]
    ]


def penalty_place(penalty: float) -> Literal["smallest", "inside", "largest"]:
    if penalty == PENALTIES[0]:
        return "smallest"
    return "largest" if penalty == PENALTIES[-1] else "inside"


def coverage_verdict(coverage: float, rows: int) -> Literal["rough", "narrow", "close", "wide"]:
    lowest, highest = CLOSE_COVERAGE
    if rows < ROWS_TO_JUDGE:
        return "rough"
    if coverage < lowest:
        return "narrow"
    return "wide" if coverage > highest else "close"


def top_effect(
    changes: pd.Series, target_range: float, useful: bool
) -> Literal["implausible", "descriptive", "noise"]:
    if (changes.abs() > target_range).any():
        return "implausible"
    return "descriptive" if useful else "noise"


def study_checks(study: Study, found: Verdicts, test: Table | None) -> list[Check]:
    trial, means = study.first, study.errors.mean()
    features, final = trial.train.features, trial.tuned.final
    inflation = checks.variance_inflation(features.number_names, features.numbers)
    return [
        *checks.data_checks(trial.train, trial.held_out, inflation),
        *holdouts.holdout_checks(study.table.dependence, found.holdouts),
        checks.enough_rows(len(trial.train), len(final.ridge.w) + 1, final.freedom),
        checks.gain(means["Tuned"], means["Mean"], trial.scale.measure),
        *(_test_checks(study, found.test, test) if test else []),
    ]


def facts(study: Study, drivers: pd.DataFrame, submission: Submission | None) -> dict[str, object]:
    table, trial, tuned = study.table, study.first, study.first.tuned
    return {
        "known_as": _known_as(table),
        "source": table.source,
        "target": table.target,
        "id_name": table.id_name,
        "group": table.dependence.subject_name,
        "group_is_feature": table.group_is_feature,
        "dated_drivers": [name for name in drivers["feature"] if name in table.dates],
        "scale": trial.scale.value,
        "measure": trial.scale.measure,
        "target_range": np.quantile(trial.train.y, [0, 0.5, 1]).tolist(),
        "rows": len(table),
        "train_rows": len(trial.train),
        "validation_rows": len(trial.held_out),
        "numbers": len(table.features.number_names),
        "categories": len(table.features.category_names),
        "recipe": explanation.recipe(trial),
        "linear_columns": len(tuned.linear.ridge.w),
        "landmarks": len(tuned.kernel.landmarks),
        "penalty": tuned.final.penalty,
        "margin": tuned.margin,
        "factor": np.exp(tuned.margin) if trial.scale is Scale.LOG else None,
        "test_source": submission and submission.test.source,
        "test_rows": submission and len(submission.test),
        "widened": submission and submission.widened,
    }


def _holdout_rivals(study: Study) -> dict[str, str]:
    rivals: dict[str, str] = {}
    for holdout, validation in study.holdouts:
        best = min(study.first.predictions, key=validation.error)
        if best != "Mean" and is_gain(validation.error(best), validation.error("Tuned")):
            rivals[holdout.scheme] = best
    return rivals


def _test_verdict(submission: Submission | None, error: float, measure: str) -> TestVerdict | None:
    if not (score := submission.score if submission else None):
        return None
    return TestVerdict(
        **vars(score),
        worse=score.measure == measure and holdouts.is_worse(score.error, error, measure),
        too_narrow=holdouts.is_too_narrow(score.coverage, score.rows),
    )


def _test_checks(study: Study, verdict: TestVerdict | None, test: Table) -> list[Check]:
    table = study.table
    found = [
        replace(check, check=f"{check.check}, test file")
        for check in (checks.duplicates(table, test), checks.novelty(table, test))
    ]
    if verdict:
        finding = f"On {count(verdict.rows)} rows, {verdict.measure} is {number(verdict.error)}"
        if verdict.measure == study.first.scale.measure:
            finding += f", against {number(study.errors['Tuned'].mean())} in random validation"
        finding += f". The 90% intervals hold {verdict.coverage:.0%}."
        is_problem = verdict.worse or verdict.too_narrow
        found.append(Check("Score, test file", finding, "problem" if is_problem else "ok"))
    elif _known_as(table) == "ames":
        finding = "It holds prices of Kaggle's test houses. For Kaggle, train on Kaggle's file."
        found.append(Check("Bundled training table", finding, "problem"))
    return found


def _known_as(table: Table) -> str | None:
    return KNOWN_TABLES.get((len(table), table.y.sum()))
