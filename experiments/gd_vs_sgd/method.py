"""Three solvers of penalised least squares. The last column of `x` is all ones."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import SGDRegressor

from .._shared.features import Floats

# SGDRegressor's defaults: its rate at step t is SGD_RATE / t ** SGD_DECAY.
SGD_RATE, SGD_DECAY = 0.01, 0.25


@dataclass(frozen=True)
class Descent:
    path: dict[int, Floats]  # by step, thinned out as the steps grow
    settled: bool

    @property
    def steps(self) -> int:
        return max(self.path)

    @property
    def theta(self) -> Floats:
        return self.path[self.steps]


def gram_form(x: Floats, y: Floats, penalty: float) -> tuple[Floats, Floats]:
    """G and c, which hold all that the gradient needs from the rows."""
    return x.T @ x / len(y) + penalty * weights_only(x.shape[1]), x.T @ y / len(y)


def weights_only(size: int) -> Floats:
    """The identity, with a zero for the intercept."""
    return np.diag([1.0] * (size - 1) + [0.0])


def descend(gram: Floats, moment: Floats, rate: float | Floats) -> Iterator[Floats]:
    """Every theta = (w, b) on the way down from zero."""
    theta = np.zeros_like(moment)
    while True:
        yield theta
        gradient = 2 * (np.matvec(gram, theta) - moment)
        theta = theta - rate * gradient


def settle(thetas: Iterator[Floats], tolerance: float, max_steps: int) -> Descent:
    """Follow a descent until two successive values are nearly equal."""
    path, last_kept = {}, 0
    for step, (old, new) in enumerate(pairwise(thetas), start=1):
        settled = abs(new - old).max() <= tolerance
        if settled or step == max_steps:
            break
        if step > 1.1 * last_kept:  # enough for a curve on a log axis
            path[step], last_kept = new, step
    return Descent(path | {step: new}, bool(settled))


def stability_limit(gram: Floats) -> float:
    """2 over the largest eigenvalue of the Hessian, which is 2G."""
    return float(1 / np.linalg.eigvalsh(gram)[-1])


def best_rate(gram: Floats) -> float:
    """The fastest fixed rate, kept a tenth clear of the stability limit."""
    eigenvalues = np.linalg.eigvalsh(gram)
    return float(min(1 / (eigenvalues[0] + eigenvalues[-1]), 0.9 / eigenvalues[-1]))


def solve_exactly(x: Floats, y: Floats, penalty: float) -> Floats:
    """By SVD of the rows, not from G, so that it can judge the descent on any data."""
    if penalty:
        x = np.vstack([x, np.sqrt(len(y) * penalty) * weights_only(x.shape[1])])
        y = np.pad(y, (0, x.shape[1]))
    return np.linalg.lstsq(x, y, rcond=1e-10)[0]


def fit_sgd(
    x: Floats, y: Floats, penalty: float, seed: int, passes: int | None = None
) -> tuple[Floats, int]:
    """SGDRegressor's theta on the same objective, and the passes that it made."""
    centre, scale = y.mean(), y.std() or 1.0
    model = SGDRegressor(
        alpha=penalty,
        eta0=first_sgd_rate(x, penalty),
        power_t=SGD_DECAY,
        tol=None if passes else 1e-5,
        max_iter=passes or most_passes(x),
        random_state=seed,
    )
    theta = scale * fit_quietly(model, x, (y - centre) / scale)
    theta[-1] += centre
    return theta, model.n_iter_


def first_sgd_rate(x: Floats, penalty: float) -> float:
    """So low that no row can overshoot and grow."""
    return float(min(SGD_RATE, 2 / (np.vecdot(x, x).max() + penalty)))


def sgd_travel(x: Floats, penalty: float, passes: int) -> float:
    """The sum of the rates of all of SGD's steps, as an integral."""
    power = 1 - SGD_DECAY
    return float(first_sgd_rate(x, penalty) * (passes * len(x)) ** power / power)


def flow(gram: Floats, start: Floats, exact: Floats, travel: float) -> Floats:
    """Where short steps down half the loss end, free of noise, when their rates sum to `travel`."""
    eigenvalues, basis = np.linalg.eigh(gram)
    remaining = np.exp(-travel * np.maximum(eigenvalues, 0))
    return np.asarray(exact + basis @ (remaining * ((start - exact) @ basis)))


def fit_quietly(model: SGDRegressor, x: Floats, y: Floats) -> Floats:
    # The report gives the distance from the minimum, which says more than this warning.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(x[:, :-1], y)
    return np.append(model.coef_, model.intercept_)


def most_passes(x: Floats) -> int:
    return max(20, min(1_000, 300_000_000 // x.size))


def excess_loss(gram: Floats, thetas: Floats, exact: Floats) -> Floats:
    """L(theta) − L(exact), in a form that does not cancel."""
    error = thetas - exact
    return np.asarray(np.maximum(np.vecdot(error, np.matvec(gram, error)), 0))


def mse(x: Floats, y: Floats, theta: Floats) -> float:
    return float(np.mean((y - x @ theta) ** 2))
