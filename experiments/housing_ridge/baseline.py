"""The published recipe: seven steps of preparation, then the normal equation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._shared.features import Features, Floats, Integers
from .levels import tally, with_levels_as
from .ridge import Ridge, normal_equation

MOST_MISSING = 0.5
MOST_ALIKE = 0.98
STRONG_CORRELATION = 0.5
OUTLIER_DEVIATIONS = 4


@dataclass(frozen=True)
class Baseline:
    """What each step learned. `sparse`, `flat` and `kept` are positions among the features."""

    ranks: list[Floats]
    sparse: Integers
    flat: Integers
    kept: Integers
    outliers: int
    gaps: Integers
    fills: Floats
    centre: Floats
    spread: Floats
    ridge: Ridge

    def predict(self, features: Features) -> Floats:
        x = with_levels_as(self.ranks, features)[:, self.kept]
        filled = np.where(np.isnan(x), self.fills, x)
        return self.ridge.predict((filled - self.centre) / self.spread)


def fit_baseline(features: Features, y: Floats, epsilon: float) -> Baseline:
    ranks = [levels.ranks for levels in tally(features, y)]
    x = with_levels_as(ranks, features)
    sparse = np.isnan(x).mean(axis=0) > MOST_MISSING
    flat = ~sparse & np.array([_commonest(column)[1] > MOST_ALIKE for column in x.T])
    kept = np.flatnonzero(~sparse & ~flat)

    outliers = _outliers(x[:, kept], y)
    x, y = x[~outliers][:, kept], y[~outliers]

    gaps = np.isnan(x)
    fills = np.array([_fill(column, y) for column in x.T])
    x = np.where(gaps, fills, x)

    centre, spread = x.mean(axis=0), np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)
    return Baseline(
        ranks=ranks,
        sparse=np.flatnonzero(sparse),
        flat=np.flatnonzero(flat),
        kept=kept,
        outliers=int(outliers.sum()),
        gaps=gaps.sum(axis=0),
        fills=fills,
        centre=centre,
        spread=spread,
        ridge=normal_equation((x - centre) / spread, y, epsilon),
    )


def _commonest(column: Floats) -> tuple[float, float]:
    """The most frequent value, and its share of the cells that are filled."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    return (values[counts.argmax()], counts.max() / counts.sum()) if len(values) else (0, 1)


def _outliers(x: Floats, y: Floats) -> NDArray[np.bool_]:
    """Rows that are extreme in the target, or in a feature that follows it closely."""
    columns = np.column_stack([x, y])
    spread = np.nanstd(columns, axis=0)
    scores = np.nan_to_num((columns - np.nanmean(columns, axis=0)) / np.where(spread, spread, 1))
    strong = np.abs(scores[:, -1] @ scores / len(y)) > STRONG_CORRELATION
    return np.asarray((np.abs(scores[:, strong]) > OUTLIER_DEVIATIONS).any(axis=1))


def _fill(column: Floats, y: Floats) -> float:
    """0 or the most frequent value: whichever puts the gaps nearer the feature's trend line."""
    gap, (commonest, _) = np.isnan(column), _commonest(column)
    if gap.all() or not gap.any():
        return commonest
    line = normal_equation(column[~gap, None], y[~gap], epsilon=0)
    choices = np.array([commonest, 0.0])
    return float(choices[np.abs(line.predict(choices[:, None]) - y[gap].mean()).argmin()])
