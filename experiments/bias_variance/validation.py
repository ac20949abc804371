"""The best degree again, on later points or on whole groups, where the rows call for it."""

import numpy as np
import pandas as pd

from .._shared.features import Integers
from .._shared.holdouts import Verdict, holdouts, judge
from .._shared.tables import split
from .decomposition import fit_sets, shuffled_sets
from .points import HELD_OUT, Data, Points, points_of
from .polynomials import legendre_basis, rounding_error
from .study import Study, error_of_mean


def validate(data: Data, study: Study, seed: int) -> tuple[list[Verdict], pd.DataFrame]:
    """The verdicts, and the errors behind them. Both are empty for independent rows."""
    if not (harder := holdouts(data.whole.dependence, HELD_OUT, seed)):
        return [], pd.DataFrame()
    points, rng = points_of(data.whole), np.random.default_rng([seed, 1])

    def errors(splits: list[tuple[Integers, Integers]]) -> tuple[float, float]:
        each = [_errors(points[train], points[test], study, rng) for train, test in splits]
        mse, of_mean = np.average(each, axis=0, weights=[len(test) for _, test in splits])
        return mse, of_mean

    if data.origin == "held out":
        random = float(study.errors.mse[study.best - 1]), error_of_mean(study.train, study.test)
    else:  # a test file's labels may be cleaner than these
        random = errors([split(len(points), HELD_OUT, rng)])
    scored = [(holdout, *errors(holdout.splits)) for holdout in harder]
    rounding = rounding_error(points.y)
    verdicts = [
        judge(holdout, mse, random_error=random[0], error_of_mean=of_mean, rounding=rounding)
        for holdout, mse, of_mean in scored
    ]
    rows = [("Random split", *random), *((holdout.title, *both) for holdout, *both in scored)]
    return verdicts, pd.DataFrame(rows, columns=["validation", "mse", "mean"])


def _errors(
    train: Points, test: Points, study: Study, rng: np.random.Generator
) -> tuple[float, float]:
    """The MSE of fits at the best degree, or the highest that a set allows, and of the mean."""
    x = np.concatenate([train.x, test.x])
    span = x if np.ptp(x) else study.train.x
    basis, test_basis = (legendre_basis(part.x, span, study.best) for part in (train, test))
    folds = max(1, min(len(study.sets), len(train) // (study.best + 1)))
    fits = fit_sets(basis, train.y, shuffled_sets(len(train), folds, rng))
    mse = np.mean([(fit.predict(test_basis)[:, -1] - test.y) ** 2 for fit in fits])
    return float(mse), error_of_mean(train, test)
