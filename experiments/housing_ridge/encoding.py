"""The tuned model's linear columns, learned from the training rows."""

from dataclasses import dataclass

import numpy as np

from .._shared.features import GAP, Features, Floats, Integers
from .levels import Levels, tally

CLIPPED_SHARE = 0.005
MOST_CLIPPED_ROWS = 10
SKEWED = 0.5
MOST_INDICATORS = 300
ROWS_PER_LEVEL = 20
LEVEL_MEAN_WEIGHT = 3


@dataclass(frozen=True)
class Number:
    """A number, clipped and standardised; its log too if skewed; a flag if it has gaps."""

    median: float
    low: float
    high: float
    skewed: bool
    has_gaps: bool
    centre: Floats
    spread: Floats

    def columns(self, values: Floats) -> Floats:
        gaps = np.isnan(values)
        clipped = np.where(gaps, self.median, values).clip(self.low, self.high)
        scores = (_forms(clipped, self.low, self.skewed) - self.centre) / self.spread
        return np.column_stack([scores, gaps]) if self.has_gaps else scores


@dataclass(frozen=True)
class Category:
    """A category as each row's level mean, and an indicator for each of the `indicated` codes."""

    means: Floats
    indicated: Integers

    def columns(self, codes: Integers) -> Floats:
        return np.column_stack([self.means[codes], codes[:, None] == self.indicated])


@dataclass(frozen=True)
class Encoding:
    numbers: list[Number]
    categories: list[Category]

    def by_feature(self, features: Features) -> list[Floats]:
        numbers = map(Number.columns, self.numbers, features.numbers.T)
        return [*numbers, *map(Category.columns, self.categories, features.codes.T)]

    def columns(self, features: Features) -> Floats:
        return np.hstack(self.by_feature(features))

    def owners(self, features: Features) -> Integers:
        """The position of the feature that each column comes from."""
        widths = [columns.shape[1] for columns in self.by_feature(features[:1])]
        return np.repeat(np.arange(len(widths)), widths)


def learn_encoding(features: Features, y: Floats) -> Encoding:
    tallies = tally(features, y)
    counts = sorted((count for levels in tallies for count in levels.counts), reverse=True)
    too_rare = counts[MOST_INDICATORS] if len(counts) > MOST_INDICATORS else 0
    return Encoding(
        [_learn_number(values) for values in features.numbers.T],
        [_learn_category(levels, y, too_rare) for levels in tallies],
    )


def _learn_number(values: Floats) -> Number:
    gaps = np.isnan(values)
    median = 0.0 if gaps.all() else float(np.median(values[~gaps]))
    filled = np.where(gaps, median, values)
    tail = min(CLIPPED_SHARE, MOST_CLIPPED_ROWS / len(values))
    low, high = np.quantile(filled, [tail, 1 - tail])
    clipped = filled.clip(low, high)
    third_moment = np.mean((clipped - clipped.mean()) ** 3)
    skewed = bool(0 <= low < high and third_moment > SKEWED * clipped.std() ** 3)
    forms = _forms(clipped, low, skewed)
    spread = np.where(np.ptp(forms, axis=0) > 0, forms.std(axis=0), 1)
    return Number(median, low, high, skewed, bool(gaps.any()), forms.mean(axis=0), spread)


def _forms(clipped: Floats, low: float, skewed: bool) -> Floats:
    if not skewed:
        return clipped[:, None]
    return np.column_stack([clipped, np.log(clipped) if low > 0 else np.log1p(clipped)])


def _learn_category(levels: Levels, y: Floats, too_rare: int) -> Category:
    # The mean of a small level holds each row's own target, which would fool leave-one-out.
    trusted = len(y) >= ROWS_PER_LEVEL * np.count_nonzero(levels.counts)
    weight = LEVEL_MEAN_WEIGHT / (y.std() or 1) if trusted else 0
    codes = np.append(np.arange(len(levels.counts) - 1), GAP)
    return Category(weight * levels.shrunken_means, codes[levels.counts > too_rare])
