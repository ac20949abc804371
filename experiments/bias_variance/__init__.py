"""The bias-variance decomposition of polynomial fits, as a four-task assignment."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from report import InputError

from .._shared.checks import checks_table
from . import figures, findings
from .points import Data, Request, draw, read
from .study import Study, conduct, decomposition_table, pooled_table
from .validation import validate

MOST_FOLDS, HIGHEST_DEGREE = 100, 50


def run(
    *,
    train: Path | None = None,
    test: Path | None = None,
    train_y: Path | None = None,
    test_y: Path | None = None,
    x: str | None = None,
    y: str | None = None,
    time: str | None = None,
    group: str | None = None,
    folds: int = 10,
    max_degree: int = 20,
    seed: int = 0,
) -> dict[str, Any]:
    """Bias, variance and noise of polynomial fits, as a four-task assignment.

    Args:
        train: The training points. Without it, points are drawn from a noisy cubic.
        test: The test points. Without it, a fifth of the training file is held out.
        train_y: The training labels, if train holds x alone.
        test_y: The test labels, if test holds x alone.
        x: The column to predict from. Not needed with two columns.
        y: The column to predict. Not needed with two columns.
        time: The column by which to validate forward in time, "row" for the file's order, or
            "none". Without one, it is looked for.
        group: The column that names subjects with several rows, to hold out whole, or "none".
            Without one, it is looked for.
        folds: How many sets the training points are split into, from 2 to 100.
        max_degree: The highest degree to fit, from 1 to 50.
        seed: Fixes the drawn points, the held-out part and the shuffles.
    """
    _check_parameters(folds, max_degree, seed)
    if train is None and any([test, train_y, test_y, x, y, time, group]):
        raise InputError(
            "test, train_y, test_y, x, y, time and group belong to a training file. "
            "Give one as train (--train)."
        )
    if test_y and not test:
        raise InputError("test_y holds the labels of a test file. Give its x as test (--test).")
    rng = np.random.default_rng(seed)
    if train:
        data = read(Request(train, train_y, test, test_y, x, y, time, group), rng)
    else:
        data = draw(rng)
    with threadpool_limits(1):  # last digits depend on how a sum is shared among threads
        study = conduct(data.train, data.test, folds, max_degree, rng, data.origin == "held out")
        return _results(data, study, max_degree, seed)


def _results(data: Data, study: Study, max_degree: int, seed: int) -> dict[str, Any]:
    table = decomposition_table(study)
    held, holdout_scores = validate(data, study, seed)
    verdicts = findings.verdicts(data, study, table, max_degree, held)
    x, y = data.names
    results = {
        "best_degree": study.best,
        "noise_variance": study.pooled.noise,
        "decomposition": table,
        "remainders": table[["degree", "mse", "bias_squared", "variance", "remainder"]],
        "pooled": pooled_table(study),
        "checks": checks_table(findings.study_checks(data, study, verdicts, max_degree)),
        "curves": figures.fitted_curves(study, x, y),
        "theory": figures.variance_and_theory(study, table, y),
        "bases": figures.bases(study, table, y),
        "tradeoff": figures.tradeoff(study, table, y),
        "_facts": findings.facts(data, study),
        "_verdicts": verdicts,
    }
    if len(study.winners) > 1:
        results["winners"] = figures.winners(study)
    if held:
        results |= {f"mse_{verdict.scheme}": verdict.error for verdict in held}
        results["holdouts"] = holdout_scores
    if data.origin == "drawn":  # a student has no other way to get these points
        results |= {"train": pd.DataFrame(vars(data.train)), "test": pd.DataFrame(vars(data.test))}
    return results


def _check_parameters(folds: int, max_degree: int, seed: int) -> None:
    if not 2 <= folds <= MOST_FOLDS:
        raise InputError(f"folds must be from 2 to {MOST_FOLDS}, not {folds}.")
    if not 1 <= max_degree <= HIGHEST_DEGREE:
        raise InputError(f"max_degree must be from 1 to {HIGHEST_DEGREE}, not {max_degree}.")
    if seed < 0:
        raise InputError(f"seed must be 0 or more, not {seed}.")
