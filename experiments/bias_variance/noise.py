"""How much noise the training and the test labels carry."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._shared.features import Floats, stretches
from .points import Points
from .polynomials import Fit, fit_every_degree, legendre_basis, rounding_error

# The noise estimate must not suffer when the study itself stops at a low degree.
POOLED_DEGREE = 20
NEGLIGIBLE_SHARE = 0.01
ENOUGH_POINTS = 8
MEDIAN_SQUARE = 0.455  # of a standard normal number
MOST_STRETCHES, STRETCH_ROWS = 12, 15
UNEVEN = 3  # the ratio of variances that matters, once chance is allowed for


@dataclass(frozen=True)
class Pooled:
    """The fit to all of some points, the degree that BIC picks, and the variance left there."""

    fit: Fit
    degree: int
    noise: float


@dataclass(frozen=True)
class Unevenness:
    """The noise variance in the quietest and the noisiest stretch of x, and their median x."""

    least: float
    least_at: float
    most: float
    most_at: float


class _Stretch(NamedTuple):
    variance: float
    middle: float
    rows: int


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
    return float(_local_noise(points, rng).y.mean())


def unevenness(pooled: Pooled, train: Points) -> Unevenness | None:
    """None unless the noise is far greater in one stretch of x than in another."""
    found = sorted(_noise_by_stretch(pooled, train)) if pooled.noise else []
    if not found:
        return None
    quiet, noisy = found[0], found[-1]
    # The logarithm of such an estimate from n rows has a standard error of about 2 / √n.
    chance = np.exp(2 * sum(2 / np.sqrt(stretch.rows) for stretch in (quiet, noisy)))
    if noisy.variance <= UNEVEN * chance * quiet.variance:
        return None
    return Unevenness(quiet.variance, quiet.middle, noisy.variance, noisy.middle)


def _noise_by_stretch(pooled: Pooled, train: Points) -> Iterator[_Stretch]:
    """The lower of the two estimates in each, since either can mistake a bend for noise."""
    basis = legendre_basis(train.x, train.x, pooled.degree)
    residuals = train.y - basis @ pooled.fit.coefficients[: pooled.degree + 1, pooled.degree]
    stretch = stretches(train.x, min(MOST_STRETCHES, len(train) // STRETCH_ROWS))
    for number in np.unique(stretch):
        if len(rows := np.flatnonzero(stretch == number)) >= STRETCH_ROWS:
            by_differences = difference_noise(train[rows], np.random.default_rng(0))
            variance = min(float(residuals[rows].var(ddof=1)), by_differences)
            yield _Stretch(variance, float(np.median(train.x[rows])), len(rows))


def label_noise(pooled: Pooled, train: Points, test: Points, held_out: bool = False) -> float:
    """The variance of the test labels about the pooled curve, or 0 where they show no noise."""
    basis = legendre_basis(test.x, train.x, pooled.fit.degree)
    residuals = test.y - pooled.fit.predict(basis)[:, pooled.degree]
    scatter = float(np.mean(residuals**2 / (1 + pooled.fit.leverage(basis)[:, pooled.degree])))
    rounding = rounding_error(test.y)
    if held_out:  # they come from the same file, so they are as noisy as its other labels
        return scatter if scatter > rounding else 0.0
    # Clean labels also miss a pooled curve that is itself off, but lie on a curve of their own.
    own = pool(test).noise if len(np.unique(test.x)) >= ENOUGH_POINTS else scatter
    negligible = NEGLIGIBLE_SHARE * min(pooled.noise, _noise_near(test.x, train)) + rounding
    return scatter if min(scatter, own) > negligible else 0.0


def _noise_near(x: Floats, train: Points) -> float:
    """The typical training noise at these x, which a few wild points elsewhere do not raise."""
    local = _local_noise(train, np.random.default_rng(0))
    return float(np.median(np.interp(x, local.x, local.y)) / MEDIAN_SQUARE)


def _local_noise(points: Points, rng: np.random.Generator) -> Points:
    """A rough estimate of the variance at each x but the first and the last, in order of x."""
    # Ties are broken at random, because a file sorted by y would hide the noise among them.
    order = np.lexsort((rng.random(len(points)), points.x))
    x, y = points.x[order], points.y[order]
    span = x[2:] - x[:-2]
    left = np.divide(x[2:] - x[1:-1], span, out=np.full(len(span), 0.5), where=span > 0)
    right = 1 - left
    distance: Floats = left * y[:-2] + right * y[2:] - y[1:-1]
    return Points(x[1:-1], distance**2 / (1 + left**2 + right**2))
