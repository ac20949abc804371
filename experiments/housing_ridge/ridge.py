"""Ridge regression in closed form, with a given penalty or the best by leave-one-out."""

from dataclasses import dataclass

import numpy as np

from .._shared.features import Floats

PENALTIES = np.logspace(-3, 6, 37)
BLOCK = 4_096


@dataclass(frozen=True)
class Ridge:
    w: Floats
    b: float

    def predict(self, x: Floats) -> Floats:
        return x @ self.w + self.b


@dataclass(frozen=True)
class Search:
    """The best fit among PENALTIES. Residuals and errors are those of leave-one-out."""

    ridge: Ridge
    penalty: float
    residuals: Floats
    errors: Floats
    freedom: float  # the effective number of coefficients: the trace of the hat matrix


def normal_equation(x: Floats, y: Floats, epsilon: float) -> Ridge:
    # Centring takes the intercept out of the system, so it escapes the penalty.
    centred = x - x.mean(axis=0)
    matrix = centred.T @ centred + epsilon * np.eye(x.shape[1])
    w = np.linalg.lstsq(matrix, centred.T @ (y - y.mean()))[0]
    return Ridge(w, b=y.mean() - x.mean(axis=0) @ w)


def search_penalty(x: Floats, y: Floats, weights: Floats) -> Search:
    """Weighted ridge at every penalty, from one eigendecomposition."""
    share, root = weights / weights.sum(), np.sqrt(weights)[:, None]
    x_mean, y_mean = share @ x, share @ y
    parts = (root[rows] * (x[rows] - x_mean) for rows in blocks(len(y)))
    eigenvalues, basis = np.linalg.eigh(sum(part.T @ part for part in parts))
    shrink = 1 / (np.maximum(eigenvalues, 0)[:, None] + PENALTIES)
    solutions = shrink * ((weights * (y - y_mean)) @ x @ basis)[:, None]

    residuals = np.empty((len(y), len(PENALTIES)))
    for rows in blocks(len(y)):
        rotated = (x[rows] - x_mean) @ basis
        leverage = share[rows, None] + (root[rows] * rotated) ** 2 @ shrink
        fitted = y_mean + rotated @ solutions
        residuals[rows] = (y[rows, None] - fitted) / (1 - leverage)

    errors = np.sqrt(share @ residuals**2)
    best = errors.argmin()
    w = basis @ solutions[:, best]
    ridge = Ridge(w, b=y_mean - x_mean @ w)
    freedom = 1 + eigenvalues @ shrink[:, best]
    return Search(ridge, PENALTIES[best], residuals[:, best].copy(), errors, freedom)


def blocks(rows: int) -> list[slice]:
    """Runs of rows short enough that a temporary copy costs little memory."""
    return [slice(start, start + BLOCK) for start in range(0, rows, BLOCK)]
