"""The same fits on the raw powers of x, whose solvers lose rank without saying so."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LinearRegression

from .._shared.features import Floats, Integers
from .decomposition import decompose
from .points import Points

LARGEST_EXPONENT = 290
Solver = Callable[[Floats, Floats], tuple[Floats, int]]


@dataclass(frozen=True)
class RawFits:
    """For degree 1 and up: the bias, NaN where powers overflow, and the lowest rank of any set."""

    bias: Floats
    rank: Integers

    @property
    def first_loss(self) -> int | None:
        return next((d for d, rank in enumerate(self.rank, 1) if rank < d), None)


def at_machine_precision(powers: Floats, y: Floats) -> tuple[Floats, int]:
    weights, _, rank, _ = np.linalg.lstsq(powers, y, rcond=np.finfo(float).eps)
    return weights, int(rank)


def by_scikit_learn(powers: Floats, y: Floats) -> tuple[Floats, int]:
    with config_context(assume_finite=True, skip_parameter_validation=True):
        model = LinearRegression(fit_intercept=False).fit(powers, y)
    return model.coef_, model.rank_


def fit_raw(solve: Solver, sets: list[Points], test: Points, degree: int) -> RawFits:
    """Columns and labels are centred first, which is how LinearRegression fits an intercept."""
    predictions = np.full((len(sets), len(test), degree), np.nan)
    ranks = np.tile(np.arange(1, degree + 1), (len(sets), 1))
    degree = min(degree, *(_highest_power(points.x) for points in [*sets, test]))
    test_powers = _powers(test.x, degree)
    for number, points in enumerate(sets):
        powers = _powers(points.x, degree)
        centre, level = powers.mean(axis=0), points.y.mean()
        centred, test_centred = powers - centre, test_powers - centre
        for d in range(1, degree + 1):
            weights, ranks[number, d - 1] = solve(centred[:, :d], points.y - level)
            predictions[number, :, d - 1] = level + test_centred[:, :d] @ weights
    return RawFits(decompose(predictions, test.y).bias, ranks.min(axis=0))


def _highest_power(x: Floats) -> int:
    """The highest power of x that a float holds with room to spare."""
    return int(LARGEST_EXPONENT / np.log10(max(np.abs(x).max(), 10)))


def _powers(x: Floats, degree: int) -> Floats:
    return np.vander(x, degree + 1, increasing=True)[:, 1:]
