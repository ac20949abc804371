"""What the training rows say about each level of each category."""

from dataclasses import dataclass

import numpy as np

from .._shared.features import Features, Floats, Integers

PRIOR_ROWS = 3


@dataclass(frozen=True)
class Levels:
    """One category's levels by code. Gaps come last, where the code GAP, -1, finds them."""

    counts: Integers
    excess: Floats  # the sum of the target's distances from its mean

    @property
    def shrunken_means(self) -> Floats:
        """Each level's mean excess, as if it also held PRIOR_ROWS average rows."""
        return self.excess / (self.counts + PRIOR_ROWS)

    @property
    def ranks(self) -> Floats:
        """1 for the level of lowest mean, and upwards; NaN for a gap or an unseen level."""
        seen = np.flatnonzero(self.counts[:-1])
        order = np.argsort(self.excess[seen] / self.counts[seen], kind="stable")
        ranks = np.full(len(self.counts), np.nan)
        ranks[seen[order]] = 1 + np.arange(len(seen))
        return ranks


def tally(features: Features, y: Floats) -> list[Levels]:
    tallies = []
    for codes, names in zip(features.codes.T, features.levels, strict=True):
        size = len(names) + 1
        counts = np.bincount(codes % size, minlength=size)
        excess = np.bincount(codes % size, y - y.mean(), minlength=size)
        tallies.append(Levels(counts, excess.astype(float)))
    return tallies


def with_levels_as(values: list[Floats], features: Features) -> Floats:
    """The numbers, then each category with its codes replaced by their `values`."""
    columns = [value[codes] for value, codes in zip(values, features.codes.T, strict=True)]
    return np.column_stack([features.numbers, *columns])
