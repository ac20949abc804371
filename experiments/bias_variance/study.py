"""The assignment's experiment from start to end, and the tables that it gives."""

from collections import Counter
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from report import InputError

from .._shared.features import Integers
from . import raw_powers
from .decomposition import Errors, best_degree, decompose, fit_sets, predict_sets, shuffled_sets
from .noise import POOLED_DEGREE, Pooled, difference_noise, label_noise, pool
from .points import Points
from .polynomials import Fit, legendre_basis
from .raw_powers import RawFits

SHUFFLES = 50
MAX_PREDICTIONS = 40_000_000
LARGEST_PREDICTED_EXPONENT = 75  # beyond it, the square of a prediction can overflow


@dataclass(frozen=True)
class Study:
    train: Points
    test: Points
    sets: list[Integers]
    fits: list[Fit]
    errors: Errors
    best: int
    winners: Counter[int]  # the shuffles in which each degree was best
    pooled: Pooled
    difference_noise: float
    label_noise: float
    raw: RawFits
    scikit_learn: RawFits

    @property
    def degrees(self) -> Integers:
        return np.arange(1, len(self.errors.mse) + 1)


def conduct(
    train: Points,
    test: Points,
    folds: int,
    max_degree: int,
    rng: np.random.Generator,
    held_out: bool = False,
) -> Study:
    _check_size(train, test, folds, max_degree)
    basis, test_basis = (legendre_basis(p.x, train.x, max_degree) for p in (train, test))
    sets = shuffled_sets(len(train), folds, rng)
    fits = fit_sets(basis, train.y, sets)
    if not (degree := min(fit.degree for fit in fits)):
        raise InputError(
            f"One of the {folds} sets has only one value of x, so not even a line fits it. "
            "Use fewer folds, or an x with more distinct values."
        )
    errors = decompose(predict_sets(fits, test_basis), test.y)
    best = best_degree(errors.mse, test.y)

    winners = Counter([best])
    for _ in range(SHUFFLES - 1):
        again = fit_sets(basis[:, : degree + 1], train.y, shuffled_sets(len(train), folds, rng))
        if all(fit.degree for fit in again):
            mse = decompose(predict_sets(again, test_basis), test.y).mse
            winners[best_degree(mse, test.y)] += 1

    pooled = pool(train, max_degree)
    parts = [train[rows] for rows in sets]
    return Study(
        train=train,
        test=test,
        sets=sets,
        fits=fits,
        errors=errors,
        best=best,
        winners=winners,
        pooled=pooled,
        difference_noise=difference_noise(train, rng),
        label_noise=label_noise(pooled, train, test, held_out),
        raw=raw_powers.fit_raw(raw_powers.at_machine_precision, parts, test, degree),
        scikit_learn=raw_powers.fit_raw(raw_powers.by_scikit_learn, parts, test, degree),
    )


def error_of_mean(train: Points, test: Points) -> float:
    return float(np.mean((test.y - train.y.mean()) ** 2))


def decomposition_table(study: Study) -> pd.DataFrame:
    errors, folds = study.errors, len(study.sets)
    noise_in_mean = errors.variance / (folds - 1)
    return pd.DataFrame({"degree": study.degrees, **asdict(errors)}).assign(
        remainder=errors.mse - (errors.bias_squared + errors.variance),
        mean_bias_squared=errors.bias**2,
        bias_squared_corrected=errors.bias_squared - noise_in_mean - study.label_noise,
        variance_corrected=errors.variance + noise_in_mean,
        variance_theory=study.pooled.noise * (study.degrees + 1) * folds / len(study.train),
        bias_raw=study.raw.bias,
        bias_scikit_learn=study.scikit_learn.bias,
    )


def pooled_table(study: Study) -> pd.DataFrame:
    rss = study.pooled.fit.rss[: len(study.train) - 1]
    degree = np.arange(len(rss))
    variance = rss / (len(study.train) - degree - 1)
    return pd.DataFrame({"degree": degree, "rss": rss, "residual_variance": variance})


def _check_size(train: Points, test: Points, folds: int, max_degree: int) -> None:
    if len(train) < 2 * folds:
        advice = f"Set folds to {len(train) // 2} or less." if len(train) > 3 else "Add rows."
        raise InputError(f"{len(train)} training rows cannot fill {folds} sets of two. {advice}")
    if folds * max_degree * len(test) > MAX_PREDICTIONS:
        raise InputError(
            f"{folds} sets, {max_degree} degrees and {len(test):,} test points make more than "
            f"{MAX_PREDICTIONS:,} predictions. Use fewer of one of them."
        )
    span = np.ptp(train.x)
    if not span:
        raise InputError("The training rows have only one value of x, so no curve fits.")
    reach = np.abs(test.x - train.x.mean()).max() / span
    if max(max_degree, POOLED_DEGREE) * np.log10(1 + 4 * reach) > LARGEST_PREDICTED_EXPONENT:
        raise InputError(
            f"A test point lies {reach:.3g} times the training range of x away, where a "
            "polynomial means nothing. Remove it, or check that both files use the same units."
        )
