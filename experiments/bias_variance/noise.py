"""How much noise the training and the test labels carry."""

from dataclasses import dataclass

import numpy as np

from .._shared.features import Floats
from .points import Points
from .polynomials import Fit, fit_every_degree, legendre_basis, rounding_error

# The noise estimate must not suffer when the study itself stops at a low degree.
POOLED_DEGREE = 20
NEGLIGIBLE_SHARE = 0.01
ENOUGH_POINTS = 8


@dataclass(frozen=True)
class Pooled:
    """The fit to all of some points, the degree that BIC picks, and the variance left there."""

    fit: Fit
    degree: int
    noise: float


def pool(points: Points, max_degree: int = POOLED_DEGREE) -> Pooled:
    rows, floor = len(points), rounding_error(points.y)
    basis = legendre_basis(points.x, points.x, max(max_degree, POOLED_DEGREE))
    fit = fit_every_degree(basis, points.y)
    # BIC falls without limit as a fit nears interpolation, so half of the rows stay spare.
    rss = fit.rss[: rows // 2]
    terms = np.arange(1, len(rss) + 1)
    bic = rows * np.log(np.maximum(rss / rows, floor)) + terms * np.log(rows)
    degree = int(bic.argmin())
    noise = float(rss[degree] / (rows - degree - 1))
    return Pooled(fit, degree, noise if noise > floor else 0.0)


def difference_noise(points: Points, rng: np.random.Generator) -> float:
    """Gasser's estimate, from each point's distance to the line through its two neighbours."""
    # Ties are broken at random, because a file sorted by y would hide the noise among them.
    order = np.lexsort((rng.random(len(points)), points.x))
    x, y = points.x[order], points.y[order]
    span = x[2:] - x[:-2]
    left = np.divide(x[2:] - x[1:-1], span, out=np.full(len(span), 0.5), where=span > 0)
    right = 1 - left
    distance: Floats = left * y[:-2] + right * y[2:] - y[1:-1]
    return float(np.mean(distance**2 / (1 + left**2 + right**2)))


def label_noise(pooled: Pooled, train: Points, test: Points) -> float:
    """The variance of the test labels about the pooled curve, or 0 where they show no noise."""
    basis = legendre_basis(test.x, train.x, pooled.fit.degree)
    residuals = test.y - pooled.fit.predict(basis)[:, pooled.degree]
    scatter = float(np.mean(residuals**2 / (1 + pooled.fit.leverage(basis)[:, pooled.degree])))
    # Clean labels also miss a pooled curve that is itself off, but lie on a curve of their own.
    own = pool(test).noise if len(np.unique(test.x)) >= ENOUGH_POINTS else scatter
    negligible = NEGLIGIBLE_SHARE * pooled.noise + rounding_error(test.y)
    return scatter if min(scatter, own) > negligible else 0.0
