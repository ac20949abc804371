"""House prices by the normal equation: a published recipe, its log form and a tuned ridge."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import report

from .._shared import checks, tables
from .._shared.wording import count
from . import comparison, explanation, figures, findings
from .comparison import Study, conduct
from .submission import submit

MOST_CELLS = 10_000_000


def run(
    *,
    train: Path | None = None,
    test: Path | None = None,
    target: str = "SalePrice",
    drop: Sequence[str] = (),
    time: str | None = None,
    group: str | None = None,
    validation_size: float = 0.14,
    epsilon: float = 0.01,
    seed: int = 0,
) -> dict[str, object]:
    """House prices by the normal equation, with prediction intervals.

    Args:
        train: The table to learn from. Without one, half of the Ames house sales.
        test: Rows to predict, which are scored too if they have the target. With neither
            file, the other half of the Ames sales.
        target: The column to predict.
        drop: Columns to leave out.
        time: The column by which to validate forward in time, "row" for the file's order, or
            "none". Without one, it is looked for.
        group: The column that names subjects with several rows, to hold out whole, or "none".
            Without one, it is looked for.
        validation_size: The share of the training table held out to compare the models.
        epsilon: The ridge penalty of the baseline and the log model.
        seed: Fixes the splits.
    """
    if not 0 <= epsilon < np.inf:
        raise report.InputError(f"epsilon must be a finite number, 0 or more, not {epsilon:g}.")
    if train is None:
        train = report.project_file("data/ames/train.csv")
        test = test or report.project_file("data/ames/test.csv")
    table = tables.load(train, target, drop, time, group)
    _refuse_if_too_large(table)
    unseen = tables.load_like(test, table) if test else None
    with threadpool_limits(1):  # last digits depend on how a sum is shared among threads
        return _results(conduct(table, validation_size, epsilon, seed), unseen)


def _results(study: Study, unseen: tables.Table | None) -> dict[str, object]:
    submission = submit(study, unseen) if unseen else None
    first, validation = study.first, study.first.forecast()
    drivers = explanation.drivers(first)
    verdicts = findings.verdicts(study, drivers, submission)
    return {
        **comparison.headlines(study),
        **(submission.results() if submission else {}),
        **({"holdouts": comparison.holdout_scores(study)} if study.holdouts else {}),
        "scores": comparison.scores(study),
        "splits": study.errors,
        "validation": validation,
        "misses": explanation.worst_misses(first, validation),
        "drivers": drivers,
        "checks": checks.checks_table(findings.study_checks(study, verdicts, unseen)),
        "fit": figures.predictions(first),
        "spread": figures.spread(study.errors, first.scale.measure),
        "penalty_curves": figures.penalty_curves(first),
        "residuals": figures.residuals(first),
        "effects": figures.effects(drivers, study.table.target),
        "_facts": findings.facts(study, drivers, submission),
        "_verdicts": verdicts,
    }


def _refuse_if_too_large(table: tables.Table) -> None:
    cells = len(table) * len(table.features.names)
    if cells > MOST_CELLS:
        raise report.InputError(
            f"{table.source} has {count(cells)} feature cells, and the limit is "
            f"{count(MOST_CELLS)}. Use a sample of its rows, or leave some columns out with drop."
        )
