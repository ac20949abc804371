"""Gradient descent written by hand, against SGDRegressor and the exact solution."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

import report

from .._shared import checks, columns, tables
from . import boston, comparison, figures, trials
from .design import encode, standardise


def run(
    *,
    data: Path | None = None,
    target: str | None = None,
    drop: Sequence[str] = (),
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
    frame = report.read_table(path, text=drop)
    table = tables.from_frame(frame, path.name, target or _default_target(frame, path.name), drop)
    train, test = tables.split(len(table), test_size, seed)
    encoded = encode(table)
    design = standardise(encoded, train, test)
    if not len(design.used) or not np.ptp(design.y):
        constant = "every feature" if np.ptp(design.y) else f'"{table.target}"'
        raise report.InputError(f"In the training rows of {path.name}, {constant} is constant.")

    fit = comparison.compare(design, settings)
    scores = comparison.scores(fit)
    mse_gd, mse_sgd, mse_exact, mse_mean = scores["test_mse"]
    predictions = comparison.predictions(fit, table.rows[test])
    effects = comparison.effects(fit, encoded)
    sweep = trials.sweep_rates(fit)
    penalties, weight_paths = trials.sweep_penalties(fit)
    splits = trials.repeat_splits(fit, encoded, test_size)
    differences = (splits["gd"] - splits["sgd"]).to_numpy()
    interval = trials.corrected_interval(differences, len(test) / len(train))
    found = [
        _convergence(fit),
        *checks.data_checks(table[train], table[test]),
        checks.enough_rows(len(train), len(design.used) + 1),
        checks.gain(mse_gd, mse_mean),
    ]
    return {
        "mse_gd": mse_gd,
        "mse_sgd": mse_sgd,
        "mse_exact": mse_exact,
        "converged": fit.converged,
        "scores": scores,
        "coefficients": comparison.coefficients(fit, encoded),
        "predictions": predictions,
        "effects": effects,
        "rates": pd.DataFrame({"rate": fit.limit * trials.SHARES_OF_LIMIT, "excess": sweep[-1]}),
        "penalties": penalties,
        "splits": splits,
        "checks": checks.checks_table(found),
        "loss_curves": figures.loss_curves(fit, trials.sgd_path(fit)),
        "rate_sweep": figures.rate_sweep(fit, sweep),
        "contour": figures.contour_paths(fit, encoded.names),
        "residuals": figures.predicted_and_residuals(predictions, table.target),
        "weights": figures.weights(effects, table.target),
        "penalty_curves": figures.penalty_curves(penalties, weight_paths),
        "differences": figures.split_differences(differences, interval),
        "_facts": _facts(table, fit)
        | {
            "mse_mean": mse_mean,
            "baselines": [encoded.names[column] for column in design.baselines],
            "unscaled": trials.without_scaling(fit),
            "interval": asdict(interval),
            "over_splits": splits.agg(["mean", "std"]).to_dict(),
            "boston": boston.is_boston(frame) and boston.caveats(fit, encoded.names, table.target),
        },
    }


def _default_target(frame: pd.DataFrame, source: str) -> str:
    if target := columns.matching("medv", frame.columns):
        return target
    names = ", ".join(f'"{name}"' for name in frame.columns)
    raise report.InputError(f"Give target, the column to predict. {source} has {names}.")


def _convergence(fit: comparison.Comparison) -> checks.Check:
    if fit.converged:
        return checks.Check("Convergence", "The descent reached the exact solution.")
    finding = (
        f"The descent did not converge: at step {fit.descent.steps:,} its predictions are up to "
        f"{fit.gap(fit.thetas['gd']):.3g} from the exact solution's."
    )
    return checks.Check("Convergence", finding, "problem")


def _facts(table: tables.Table, fit: comparison.Comparison) -> dict[str, object]:
    design, active = fit.design, [*fit.design.used, -1]
    squares = np.sort((design.y_test - design.x_test @ fit.thetas["gd"]) ** 2)
    return {
        "source": table.source,
        "target": table.target,
        "target_sd": design.y.std(),
        "train_rows": len(design.y),
        "test_rows": len(design.y_test),
        "features": len(table.features.names),
        "gaps": np.isnan(table.features.numbers).sum(),
        "limit": fit.limit,
        "rate": fit.rate,
        "condition": trials.condition_number(fit.gram[np.ix_(active, active)]),
        "tolerance": fit.tolerance,
        "close_enough": comparison.CLOSE_ENOUGH,
        "steps": fit.descent.steps,
        "settled": fit.descent.settled,
        "passes": fit.passes,
        "sweep_steps": trials.SWEEP_STEPS,
        "excess": {name: float(fit.excess(theta)) for name, theta in fit.thetas.items()},
        "worst_tenth": squares[len(squares) - len(squares) // 10 :].sum() / (squares.sum() or 1),
    }
