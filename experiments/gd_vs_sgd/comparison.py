"""The three solvers on one split, and the tables that set them side by side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from report import InputError

from .._shared.features import Floats, Integers
from . import method
from .design import Design, Encoded

# The descent has converged when no prediction is further from the exact one than this many
# standard deviations of the target.
CLOSE_ENOUGH = 1e-4
USUAL_TOLERANCE, ROUNDING = 1e-13, 1e-15


@dataclass(frozen=True)
class Settings:
    learning_rate: float | None
    penalty: float
    tolerance: float | None
    max_iterations: int
    seed: int

    def __post_init__(self) -> None:
        for name, allowed, rule in [
            ("learning_rate", self.learning_rate is None or self.learning_rate > 0, "above 0"),
            ("penalty", 0 <= self.penalty <= 1e12, "from 0 to 1e12"),
            ("tolerance", self.tolerance is None or 0 <= self.tolerance < np.inf, "0 or more"),
            ("max_iterations", self.max_iterations >= 1, "1 or more"),
            ("seed", 0 <= self.seed < 2**32, f"from 0 to {2**32 - 1}"),
        ]:
            if not allowed:
                raise InputError(f"{name} must be {rule}, not {getattr(self, name)}.")


@dataclass(frozen=True)
class Comparison:
    design: Design
    settings: Settings
    gram: Floats
    moment: Floats
    limit: float
    rate: float
    tolerance: float
    descent: method.Descent
    passes: int
    thetas: dict[str, Floats]  # by solver: gd, sgd and exact

    def test_mse(self, theta: Floats) -> float:
        return method.mse(self.design.x_test, self.design.y_test, theta)

    def excess(self, thetas: Floats) -> Floats:
        return method.excess_loss(self.gram, thetas, self.thetas["exact"])

    def gap(self, theta: Floats) -> float:
        """The furthest that any prediction lies from the exact solution's."""
        error = theta - self.thetas["exact"]
        return float(max(abs(x @ error).max() for x in (self.design.x, self.design.x_test)))

    @property
    def converged(self) -> bool:
        return bool(self.gap(self.thetas["gd"]) <= CLOSE_ENOUGH * self.design.y.std())


def compare(design: Design, settings: Settings) -> Comparison:
    x, y = design.x, design.y
    gram, moment = method.gram_form(x, y, settings.penalty)
    limit, rate = method.stability_limit(gram), settings.learning_rate or method.best_rate(gram)
    if rate >= limit:
        raise InputError(
            f"learning_rate {rate:g} diverges: on these training rows the stability limit is "
            f"{limit:.4g}. Give a smaller rate, or none to use {method.best_rate(gram):.3g}."
        )
    tolerance = settings.tolerance
    if tolerance is None:  # the second term is the rounding error of a large intercept
        tolerance = float(USUAL_TOLERANCE * y.std() + ROUNDING * abs(y.mean()))
    descent = method.settle(method.descend(gram, moment, rate), tolerance, settings.max_iterations)
    sgd, passes = method.fit_sgd(x, y, settings.penalty, settings.seed)
    thetas = {
        "gd": descent.theta,
        "sgd": sgd,
        "exact": method.solve_exactly(x, y, settings.penalty),
    }
    return Comparison(
        design, settings, gram, moment, limit, rate, tolerance, descent, passes, thetas
    )


def mean_only(design: Design) -> Floats:
    """The model that always predicts the training mean. SGD starts from it."""
    return np.append(np.zeros(len(design.scale)), design.y.mean())


def scores(fit: Comparison) -> pd.DataFrame:
    design = fit.design
    return pd.DataFrame(
        {
            "method": name,
            "train_mse": method.mse(design.x, design.y, theta),
            "test_mse": fit.test_mse(theta),
            "test_rmse": np.sqrt(fit.test_mse(theta)),
            "gap": fit.gap(theta),
        }
        for name, theta in [
            ("Gradient descent", fit.thetas["gd"]),
            ("SGDRegressor", fit.thetas["sgd"]),
            ("Exact solution", fit.thetas["exact"]),
            ("Training mean", mean_only(design)),
        ]
    )


def coefficients(fit: Comparison, data: Encoded) -> pd.DataFrame:
    """In the data's own units. Baseline levels, and levels unseen in training, have no row."""
    numbers = data.categories[0].start if data.categories else len(data.names)
    shown = [-1, *np.union1d(np.arange(numbers), fit.design.used)]
    columns = {name: fit.design.in_own_units(theta) for name, theta in fit.thetas.items()}
    table = pd.DataFrame({"feature": [*data.names, "intercept"], **columns})
    return table.iloc[shown].reset_index(drop=True)


def effects(fit: Comparison, data: Encoded) -> pd.DataFrame:
    """Each used column and its weight per standard deviation, the largest first."""
    design = fit.design
    table = pd.DataFrame(
        {
            "feature": data.names,
            "mean": design.centre,
            "sd": design.scale,
            "correlation": (design.y - design.y.mean()) @ design.x[:, :-1],
            **{name: theta[:-1] for name, theta in fit.thetas.items()},
        }
    ).iloc[design.used]
    table["correlation"] /= len(design.y) * design.y.std()
    return table.sort_values("exact", key=abs, ascending=False, kind="stable", ignore_index=True)


def predictions(fit: Comparison, rows: Integers) -> pd.DataFrame:
    columns = {name: fit.design.x_test @ theta for name, theta in fit.thetas.items()}
    return pd.DataFrame({"row": rows, "actual": fit.design.y_test, **columns})
