"""Bias and variance, measured from fits to disjoint sets of the training rows."""

from dataclasses import dataclass

import numpy as np

from .._shared.features import Floats, Integers
from .polynomials import Fit, fit_every_degree, rounding_error


@dataclass(frozen=True)
class Errors:
    """Means over the test points, for degree 1 and up."""

    bias: Floats
    bias_squared: Floats
    variance: Floats
    mse: Floats


def shuffled_sets(rows: int, folds: int, rng: np.random.Generator) -> list[Integers]:
    return np.array_split(rng.permutation(rows), folds)


def fit_sets(basis: Floats, y: Floats, sets: list[Integers]) -> list[Fit]:
    return [fit_every_degree(basis[rows], y[rows]) for rows in sets]


def predict_sets(fits: list[Fit], basis: Floats) -> Floats:
    """Predictions by set, point and degree, from 1 to the highest that every set determines."""
    degree = min(fit.degree for fit in fits)
    return np.stack([fit.predict(basis)[:, 1 : degree + 1] for fit in fits])


def decompose(predictions: Floats, y: Floats) -> Errors:
    """The axes of predictions are training set, test point and degree."""
    errors = predictions - y[:, np.newaxis]
    mean_error = errors.mean(axis=0)
    return Errors(
        bias=np.abs(mean_error).mean(axis=0),
        bias_squared=(mean_error**2).mean(axis=0),
        variance=errors.var(axis=0).mean(axis=0),
        mse=(errors**2).mean(axis=(0, 1)),
    )


def best_degree(mse: Floats, y: Floats) -> int:
    """The degree of least error, or the lowest of those that only rounding separates."""
    return 1 + int(np.argmax(mse <= mse.min() + rounding_error(y)))
