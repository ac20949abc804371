"""Gradient descent written by hand, against SGDRegressor and the exact solution."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

import report

from .._shared import checks, columns, tables
from .._shared.figures import MOST_POINTS
from . import boston, comparison, figures, findings, trials
from .study import Study, conduct, holdout_scores


def run(
    *,
    data: Path | None = None,
    target: str | None = None,
    drop: Sequence[str] = (),
    time: str | None = None,
    group: str | None = None,
    test_size: float = 0.3,
    learning_rate: float | None = None,
    penalty: float = 0.0,
    tolerance: float | None = None,
    max_iterations: int = 200_000,
    seed: int = 0,
) -> dict[str, object]:
    """Gradient descent by hand against scikit-learn's SGDRegressor.

    Args:
        data: The table to fit. Without one, the Boston housing data.
        target: The column to predict. Without one, medv.
        drop: Columns to leave out.
        time: The column by which to validate forward in time, "row" for the file's order, or
            "none". Without one, it is looked for.
        group: The column that names subjects with several rows, to hold out whole, or "none".
            Without one, it is looked for.
        test_size: The share of rows held out for testing.
        learning_rate: The size of a step. Without one, it comes from the data's curvature.
        penalty: The L2 penalty on the weights of the standardised columns.
        tolerance: Stop when no coefficient changes by more. Without one, 1e-13 times the
            target's standard deviation.
        max_iterations: Stop after this many steps in any case.
        seed: Fixes the splits and the order in which SGDRegressor sees the rows.
    """
    settings = comparison.Settings(learning_rate, penalty, tolerance, max_iterations, seed)
    path = data or report.project_file("data/boston.csv")
    frame = tables.read(path, drop, time)
    target = target or _default_target(frame, path.name)
    # A weight for each subject's number would take over those of the subjects' own traits.
    table = tables.from_frame(frame, path.name, target, drop, time, group, most_numbered_subjects=0)
    with threadpool_limits(1):  # last digits depend on how a sum is shared among threads
        return _results(conduct(table, test_size, settings), boston.is_boston(frame))


def _results(study: Study, is_boston: bool) -> dict[str, object]:
    table, fit, encoded = study.table, study.fit, study.encoded
    verdicts = findings.verdicts(study)
    mse_gd, mse_sgd, mse_exact, _ = study.scores["test_mse"]
    predictions = comparison.predictions(fit, study.test.rows)
    effects = comparison.effects(fit, encoded)
    rates = {"rate": fit.limit * trials.SHARES_OF_LIMIT, "excess": study.sweep[-1]}
    return {
        "mse_gd": mse_gd,
        "mse_sgd": mse_sgd,
        "mse_exact": mse_exact,
        "converged": fit.converged,
        **{f"mse_{holdout.scheme}": errors["gd"] for holdout, errors in study.holdouts},
        **({"holdouts": holdout_scores(study)} if study.holdouts else {}),
        "scores": study.scores,
        "coefficients": comparison.coefficients(fit, encoded),
        "predictions": predictions,
        "effects": effects,
        "rates": pd.DataFrame(rates),
        "penalties": study.penalties,
        "splits": study.splits[["gd", "sgd", "exact"]],
        "checks": checks.checks_table(findings.study_checks(study, verdicts)),
        "loss_curves": figures.loss_curves(fit, trials.sgd_path(fit)),
        "rate_sweep": figures.rate_sweep(fit, study.sweep),
        "contour": figures.contour_paths(fit, encoded.names),
        "residuals": figures.predicted_and_residuals(predictions, table.target),
        "weights": figures.weights(effects, table.target),
        "penalty_curves": figures.penalty_curves(study.penalties, study.weight_paths),
        "differences": figures.split_differences(study.differences, study.interval),
        "_facts": findings.facts(study)
        | {
            "sampled": len(predictions) > MOST_POINTS,
            "most_weights": figures.MOST_FEATURES if len(effects) > figures.MOST_FEATURES else None,
            "boston": is_boston and boston.caveats(fit, encoded.names, table.target),
        },
        "_verdicts": verdicts,
    }


def _default_target(frame: pd.DataFrame, source: str) -> str:
    if target := columns.matching("medv", frame.columns):
        return target
    names = ", ".join(f'"{name}"' for name in frame.columns)
    raise report.InputError(f"Give target, the column to predict. {source} has {names}.")
