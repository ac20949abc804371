"""What changes with the learning rate, the penalty, the scaling and the split."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from sklearn.linear_model import SGDRegressor

from .._shared.features import Floats, Integers
from .._shared.tables import split
from . import method
from .comparison import Comparison, mean_only
from .design import Design, Encoded, standardise

SWEEP_STEPS = 100
SHARES_OF_LIMIT = np.array([1, 3, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 98, 100, 102]) / 100
PENALTIES = np.logspace(-4, 2, 25)
FEWEST_SPLITS, MOST_SPLITS, MOST_WORK = 5, 50, 5_000_000_000

Splits = list[tuple[Integers, Integers]]


@dataclass(frozen=True)
class Interval:
    """A mean over overlapping splits, with its 95% half-width with and without the overlap."""

    mean: float
    margin: float
    naive_margin: float


def first_steps(gram: Floats, moment: Floats, rates: Floats, steps: int) -> Floats:
    """One descent for each rate, indexed by step, rate and coefficient."""
    thetas = method.descend(gram, np.tile(moment, (len(rates), 1)), rates[:, None])
    return np.array(list(islice(thetas, steps + 1)))


def sgd_path(fit: Comparison) -> dict[int, Floats]:
    """The seeded fit stopped early, at doubling numbers of passes."""
    x, y, settings = fit.design.x, fit.design.y, fit.settings
    stops = [2**power for power in range((fit.passes - 1).bit_length())]
    path = {n: method.fit_sgd(x, y, settings.penalty, settings.seed, n)[0] for n in stops}
    return path | {fit.passes: fit.thetas["sgd"]}


def sweep_rates(fit: Comparison) -> Floats:
    """The excess loss by step and rate, as a share of that at the start."""
    thetas = first_steps(fit.gram, fit.moment, fit.limit * SHARES_OF_LIMIT, SWEEP_STEPS)
    excess = fit.excess(thetas)
    return np.asarray(excess / (excess[0, 0] or 1))


def sweep_penalties(fit: Comparison) -> tuple[pd.DataFrame, Floats]:
    """The errors and the weights of the minimum at each penalty."""
    x, y = fit.design.x, fit.design.y
    gram, moment = method.gram_form(x, y, 0)
    ridge = method.weights_only(len(gram))
    thetas = np.array([np.linalg.solve(gram + penalty * ridge, moment) for penalty in PENALTIES])
    errors = {
        "penalty": PENALTIES,
        "train_mse": [method.mse(x, y, theta) for theta in thetas],
        "test_mse": [fit.test_mse(theta) for theta in thetas],
    }
    return pd.DataFrame(errors), thetas[:, :-1]


def condition_number(gram: Floats) -> float:
    """NaN where the smallest eigenvalue is lost in rounding."""
    smallest, largest = np.linalg.eigvalsh(gram)[[0, -1]]
    return float(largest / smallest) if smallest > 1e-14 * largest else np.nan


def without_scaling(fit: Comparison) -> dict[str, float]:
    """As many steps of descent on the raw columns, and SGDRegressor at its default rate."""
    design, settings = fit.design, fit.settings
    x, x_test = design.unscaled(design.x), design.unscaled(design.x_test)
    gram, moment = method.gram_form(x, design.y, settings.penalty)
    descent = method.descend(gram, moment, method.best_rate(gram))
    model = SGDRegressor(
        alpha=settings.penalty, max_iter=method.most_passes(x), random_state=settings.seed
    )
    try:
        with np.errstate(over="ignore"):
            mse_sgd = method.mse(x_test, design.y_test, method.fit_quietly(model, x, design.y))
    except ValueError:  # how scikit-learn reports an overflow
        mse_sgd = np.inf
    return {
        "limit": method.stability_limit(gram),
        "condition": condition_number(gram),
        "mse_gd": method.mse(x_test, design.y_test, next(islice(descent, fit.descent.steps, None))),
        "mse_sgd": mse_sgd if np.isfinite(mse_sgd) else np.nan,
    }


def repeat_splits(fit: Comparison, data: Encoded, test_size: float) -> pd.DataFrame:
    """Test MSE on fresh splits: 50 of them, or as few as 5 where each is much work."""
    work = (200 + 5 * fit.passes) * data.values.size + fit.descent.steps * fit.gram.size
    count = max(FEWEST_SPLITS, min(MOST_SPLITS, MOST_WORK // work))
    generator = np.random.default_rng([fit.settings.seed, 1])
    return _errors(fit, data, [split(len(data.y), test_size, generator) for _ in range(count)])


def hold_out(fit: Comparison, data: Encoded, splits: Splits) -> dict[str, float]:
    """Each solver's MSE over all the rows that these splits hold out."""
    errors, rows = _errors(fit, data, splits), [len(test) for _, test in splits]
    return {solver: float(np.average(errors[solver], weights=rows)) for solver in errors.columns}


def _errors(fit: Comparison, data: Encoded, splits: Splits) -> pd.DataFrame:
    """The descents run together, each at the same share of its own stability limit."""
    settings = fit.settings

    def designs() -> Iterator[Design]:
        # Made twice, because a large table's splits would not fit in memory together.
        return (standardise(data, train, test) for train, test in splits)

    forms = [method.gram_form(design.x, design.y, settings.penalty) for design in designs()]
    grams, moments = map(np.array, zip(*forms, strict=True))
    rates = np.array([[fit.rate / fit.limit * method.stability_limit(gram)] for gram in grams])
    together = method.descend(grams, moments, rates)
    descent = method.settle(together, fit.tolerance, settings.max_iterations)

    rows = []
    for design, gd in zip(designs(), descent.theta, strict=True):
        sgd, _ = method.fit_sgd(design.x, design.y, settings.penalty, settings.seed)
        exact = method.solve_exactly(design.x, design.y, settings.penalty)
        thetas = (gd, sgd, exact, mean_only(design))
        rows.append([method.mse(design.x_test, design.y_test, theta) for theta in thetas])
    return pd.DataFrame(rows, columns=["gd", "sgd", "exact", "mean"])


def corrected_interval(differences: Floats, test_to_train: float) -> Interval:
    """Nadeau and Bengio's interval: shared rows add `test_to_train` to the usual 1 / J."""
    count = len(differences)
    unit = stdtrit(count - 1, 0.975) * differences.std(ddof=1)
    margin, naive_margin = unit * np.sqrt([1 / count + test_to_train, 1 / count])
    return Interval(float(differences.mean()), float(margin), float(naive_margin))
