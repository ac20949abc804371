"""The bias-variance decomposition of polynomial fits, as a four-task assignment."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from report import InputError

from .._shared.checks import checks_table
from . import figures
from .findings import facts, study_checks
from .points import draw, read
from .study import conduct, decomposition_table, pooled_table


def run(
    *,
    train: Path | None = None,
    test: Path | None = None,
    x: str | None = None,
    y: str | None = None,
    folds: int = 10,
    max_degree: int = 20,
    seed: int = 0,
) -> dict[str, Any]:
    """Bias, variance and noise of polynomial fits, as a four-task assignment.

    Args:
        train: The training points. Without it, points are drawn from a noisy cubic.
        test: The test points. Without it, a fifth of the training file is held out.
        x: The column to predict from. Not needed with two columns.
        y: The column to predict. Not needed with two columns.
        folds: How many sets the training points are split into, from 2 to 100.
        max_degree: The highest degree to fit, from 1 to 50.
        seed: Fixes the drawn points, the held-out part and the shuffles.
    """
    _check_parameters(folds, max_degree, seed)
    if train is None and (test or x or y):
        raise InputError("test, x and y belong to a training file. Give one as train (--train).")
    rng = np.random.default_rng(seed)
    data = read(train, test, x, y, rng) if train else draw(rng)
    study = conduct(data.train, data.test, folds, max_degree, rng)
    table = decomposition_table(study)
    x, y = data.names
    results = {
        "best_degree": study.best,
        "noise_variance": study.pooled.noise,
        "decomposition": table,
        "remainders": table[["degree", "mse", "bias_squared", "variance", "remainder"]],
        "pooled": pooled_table(study),
        "checks": checks_table(study_checks(data, study, max_degree)),
        "curves": figures.fitted_curves(study, x, y),
        "theory": figures.variance_and_theory(study, table, y),
        "bases": figures.bases(study, table, y),
        "tradeoff": figures.tradeoff(study, table, y),
        "winners": figures.winners(study),
        "_facts": facts(data, study),
    }
    if data.origin == "drawn":  # a student has no other way to get these points
        results |= {"train": pd.DataFrame(vars(data.train)), "test": pd.DataFrame(vars(data.test))}
    return results


def _check_parameters(folds: int, max_degree: int, seed: int) -> None:
    if not 2 <= folds <= 100:
        raise InputError(f"folds must be from 2 to 100, not {folds}.")
    if not 1 <= max_degree <= 50:
        raise InputError(f"max_degree must be from 1 to 50, not {max_degree}.")
    if seed < 0:
        raise InputError(f"seed must be 0 or more, not {seed}.")
