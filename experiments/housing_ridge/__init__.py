"""House prices by the normal equation: a published recipe, its log form and a tuned ridge."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import report

from .._shared import checks, tables
from . import comparison, explanation, figures
from .comparison import Trial
from .ridge import PENALTIES
from .scale import Scale
from .tuned import fit_tuned

MOST_CELLS = 10_000_000
# Tables that the report knows by their row count and total price, whatever the file is called.
KNOWN_TABLES = {(1_465, 264_438_127.0): "ames", (1_460, 264_144_946.0): "kaggle"}


def run(
    *,
    train: Path | None = None,
    test: Path | None = None,
    target: str = "SalePrice",
    drop: Sequence[str] = (),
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
        validation_size: The share of the training table held out to compare the models.
        epsilon: The ridge penalty of the baseline and the log model.
        seed: Fixes the splits.
    """
    if not 0 <= epsilon < np.inf:
        raise report.InputError(f"epsilon must be a finite number, 0 or more, not {epsilon:g}.")
    if train is None:
        train = report.project_file("data/ames/train.csv")
        test = test or report.project_file("data/ames/test.csv")
    table = tables.load(train, target, drop)
    _refuse_if_too_large(table)
    unseen = tables.load_like(test, table) if test else None

    trials = comparison.run_trials(table, validation_size, epsilon, seed)
    first, errors = trials[0], comparison.errors_by_split(trials)
    forecasts = [comparison.forecast(t.tuned, t.scale, t.held_out) for t in trials]
    drivers = explanation.drivers(first)
    gain = checks.gain(errors["Tuned"].mean(), errors["Mean"].mean(), first.scale.measure)
    return {
        **_headlines(first),
        "coverage": comparison.coverage(pd.concat(forecasts)),
        **(_predict(table, unseen) if unseen else {}),
        "scores": comparison.scores(first, errors),
        "splits": errors,
        "validation": forecasts[0],
        "misses": explanation.worst_misses(first, forecasts[0]),
        "drivers": drivers,
        "checks": checks.checks_table([*_checks(first, table, unseen), gain]),
        "fit": figures.predictions(first),
        "spread": figures.spread(errors, first.scale.measure),
        "penalty_curves": figures.penalty_curves(first),
        "residuals": figures.residuals(first),
        "effects": figures.effects(drivers, table.target),
        "_facts": _facts(first, table, unseen),
    }


def _refuse_if_too_large(table: tables.Table) -> None:
    cells = len(table) * len(table.features.names)
    if cells > MOST_CELLS:
        raise report.InputError(
            f"{table.source} has {cells:,} feature cells, and the limit is {MOST_CELLS:,}. "
            "Use a sample of its rows, or leave some columns out with drop."
        )


def _headlines(trial: Trial) -> dict[str, float]:
    found = dict.fromkeys(["rmsle_baseline", "rmsle_log", "rmsle_tuned"], np.nan)
    for model in ("Baseline", "Log", "Tuned"):
        if model in trial.predictions:
            found[f"{trial.scale.measure}_{model}".lower()] = trial.error(model)
    return found | {"relative_error_baseline": trial.relative_error("Baseline")}


def _predict(train: tables.Table, test: tables.Table) -> dict[str, object]:
    """The results for a test file, from the tuned model refitted on every training row."""
    scale = Scale.of(train.y)
    rows = comparison.forecast(fit_tuned(train.features, scale.forward(train.y)), scale, test)
    found: dict[str, object] = {
        "submission": rows[["id", "predicted"]].set_axis([test.id_name, train.target], axis=1),
        "intervals": rows[["id", "lower", "upper"]].rename(columns={"id": test.id_name}),
    }
    known = rows.dropna(subset="actual")
    if len(known):
        actual, predicted = known[["actual", "predicted"]].to_numpy().T
        scoring = Scale.of(np.append(train.y, actual))
        found[f"{scoring.measure.lower()}_test"] = scoring.error(actual, predicted)
        found["coverage_test"] = comparison.coverage(known)
    return found


def _checks(trial: Trial, table: tables.Table, test: tables.Table | None) -> list[checks.Check]:
    found = checks.data_checks(trial.train, trial.held_out)
    for check in [checks.duplicates(table, test), checks.novelty(table, test)] if test else []:
        found.append(replace(check, check=f"{check.check}, test file"))
    if test and _known_as(table) == "ames" and np.isnan(test.y).all():
        finding = "It holds prices of Kaggle's test houses. For Kaggle, train on Kaggle's file."
        found.append(checks.Check("Bundled training table", finding, "problem"))
    return [*found, checks.enough_rows(len(trial.train), len(trial.baseline.kept) + 1)]


def _known_as(table: tables.Table) -> str | None:
    return KNOWN_TABLES.get((len(table), table.y.sum()))


def _facts(trial: Trial, table: tables.Table, test: tables.Table | None) -> dict[str, object]:
    tuned = trial.tuned
    return {
        "known_as": _known_as(table),
        "source": table.source,
        "target": table.target,
        "id_name": table.id_name,
        "scale": trial.scale.value,
        "measure": trial.scale.measure,
        "target_range": np.quantile(trial.train.y, [0, 0.5, 1]).tolist(),
        "train_rows": len(trial.train),
        "validation_rows": len(trial.held_out),
        "numbers": len(table.features.number_names),
        "categories": len(table.features.category_names),
        "recipe": explanation.recipe(trial),
        "linear_columns": len(tuned.linear.ridge.w),
        "landmarks": len(tuned.kernel.landmarks),
        "penalty": tuned.final.penalty,
        "penalty_at_edge": tuned.final.penalty in PENALTIES[[0, -1]],
        "margin": tuned.margin,
        "factor": np.exp(tuned.margin) if trial.scale is Scale.LOG else None,
        "test_source": test and test.source,
        "test_scored": test and (~np.isnan(test.y)).sum(),
    }
