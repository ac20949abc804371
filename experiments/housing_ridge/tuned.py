"""The tuned model: a linear ridge, then a second with kernel columns where the first missed."""

from dataclasses import dataclass

import numpy as np

from .._shared.features import Features, Floats, Integers
from .._shared.holdouts import COVERAGE
from .encoding import Encoding, learn_encoding
from .ridge import Search, blocks, search_penalty

LANDMARKS = 300
BASE_RELEVANCE = 0.2
KERNEL_WEIGHT = 2
# Three standard deviations of a normal error, in units of its median size.
HUBER_LIMIT = 3 * 1.4826
LEAST_WEIGHT = 0.05


@dataclass(frozen=True)
class Kernel:
    """Nyström's columns, whose inner products approximate a Matérn kernel."""

    stretch: Floats
    landmarks: Floats
    whitening: Floats

    def extend(self, x: Floats) -> Floats:
        design = np.empty((len(x), x.shape[1] + len(self.landmarks)))
        for rows in blocks(len(x)):
            likeness = matern(x[rows] * self.stretch, self.landmarks)
            design[rows] = np.hstack([x[rows], likeness @ self.whitening])
        return design


@dataclass(frozen=True)
class Tuned:
    encoding: Encoding
    relevance: Floats
    kernel: Kernel
    linear: Search
    final: Search

    def predict(self, features: Features) -> Floats:
        parts = (self.encoding.columns(features[rows]) for rows in blocks(len(features)))
        return np.concatenate([self.final.ridge.predict(self.kernel.extend(x)) for x in parts])

    @property
    def margin(self) -> float:
        return margin_for(self.final.residuals)


def margin_for(residuals: Floats) -> float:
    """Half the width of an interval that would hold a further residual like these."""
    misses = np.sort(np.abs(residuals))
    rank = int(np.ceil(COVERAGE * (len(misses) + 1)))
    return float(misses[min(rank, len(misses)) - 1])


def fit_tuned(features: Features, y: Floats) -> Tuned:
    encoding = learn_encoding(features, y)
    x, owners = encoding.columns(features), encoding.owners(features)
    linear = search_penalty(x, y, weights=np.ones(len(y)))

    relevance = _relevance(x, linear.ridge.w, owners)
    worst = np.argsort(-np.abs(linear.residuals), kind="stable")[:LANDMARKS]
    kernel = _learn_kernel(x, BASE_RELEVANCE + relevance[owners], worst)

    final = search_penalty(kernel.extend(x), y, huber_weights(linear.residuals))
    return Tuned(encoding, relevance, kernel, linear, final)


def huber_weights(residuals: Floats) -> Floats:
    limit = HUBER_LIMIT * np.median(np.abs(residuals)) or 1
    return np.maximum(limit / np.maximum(np.abs(residuals), limit), LEAST_WEIGHT)


def matern(a: Floats, b: Floats) -> Floats:
    squared = (a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T
    distance = np.sqrt(1.5 * np.maximum(squared, 0))
    return np.asarray((1 + distance) * np.exp(-distance))


def _relevance(x: Floats, w: Floats, owners: Integers) -> Floats:
    """How far each feature moves the linear fit, relative to a typical feature."""
    spreads = np.array([(x[:, owners == k] @ w[owners == k]).std() for k in np.unique(owners)])
    return np.asarray(spreads / (np.sqrt(np.mean(spreads**2)) or 1))


def _learn_kernel(x: Floats, importance: Floats, rows: Integers) -> Kernel:
    variance = x.var(axis=0)
    stretch = importance / (np.sqrt(variance @ importance**2) or 1)
    landmarks = x[rows] * stretch
    # Landmarks may repeat, which would leave their kernel matrix singular.
    root = np.linalg.cholesky(matern(landmarks, landmarks) + 1e-6 * np.eye(len(rows)))
    whitening = KERNEL_WEIGHT * np.sqrt(variance.sum()) * np.linalg.inv(root).T
    return Kernel(stretch, landmarks, whitening)
