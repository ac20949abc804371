"""Least-squares polynomials of every degree at once, in a basis that keeps its digits."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander

from .._shared.features import Floats

# Leaves about six of a double's sixteen digits.
MAX_CONDITION = 1e10


@dataclass(frozen=True)
class Fit:
    """Position d along the last axis belongs to degree d."""

    coefficients: Floats
    rss: Floats
    r_inverse: Floats

    @property
    def degree(self) -> int:
        return len(self.rss) - 1

    def predict(self, basis: Floats) -> Floats:
        return basis[:, : self.degree + 1] @ self.coefficients

    def leverage(self, basis: Floats) -> Floats:
        """The variance of each prediction, in units of the noise variance."""
        return np.cumsum((basis[:, : self.degree + 1] @ self.r_inverse) ** 2, axis=1)


def legendre_basis(x: Floats, training_x: Floats, degree: int) -> Floats:
    """Legendre polynomials of x, scaled so that training_x spans -1 to 1."""
    low, high = training_x.min(), training_x.max()
    return legvander(2 * (x - low) / (high - low) - 1, degree)


def fit_every_degree(basis: Floats, y: Floats) -> Fit:
    """One QR factorisation solves every degree that these rows determine."""
    r = np.asarray(np.linalg.qr(np.column_stack([basis, y]), mode="r"))
    qty = r[:, -1]
    terms = min(basis.shape)
    while np.linalg.cond(r[:terms, :terms]) > MAX_CONDITION:
        terms -= 1
    r_inverse = np.linalg.inv(r[:terms, :terms])
    coefficients = np.cumsum(r_inverse * qty[:terms], axis=1)
    rss = np.array([qty[used:] @ qty[used:] for used in range(1, terms + 1)])
    return Fit(coefficients, rss, r_inverse)


def rounding_error(y: Floats) -> float:
    """The mean squared error below which a fit to y counts as exact."""
    return max(float(np.mean((1e-13 * y) ** 2)), 1e-300)
