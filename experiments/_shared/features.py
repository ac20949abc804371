"""A table's features as arrays, the form that every model takes."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
GAP = -1
FEWEST_SPARE_ROWS = 10


@dataclass(frozen=True)
class Features:
    """Numbers, with NaN for a gap, and categories, as positions in `levels` or GAP."""

    numbers: Floats
    codes: Integers
    number_names: tuple[str, ...]
    category_names: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: NDArray[Any] | slice) -> Self:
        return replace(self, numbers=self.numbers[rows], codes=self.codes[rows])

    @property
    def names(self) -> tuple[str, ...]:
        return self.number_names + self.category_names


def ranks(values: Floats) -> Floats:
    """From 0, with ties sharing their mean rank."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts + 1) / 2)[level])


def stretches(values: Floats, most: int) -> Integers:
    """Each value's stretch, from 0: stretches hold about as many values each, and keep ties."""
    return most * np.searchsorted(np.sort(values), values) // max(1, len(values))


def explained_by_levels(codes: Integers, y: Floats) -> float:
    """Adjusted R², since many small levels fit any target."""
    _, level, counts = np.unique(codes, return_inverse=True, return_counts=True)
    spare = len(y) - len(counts)
    if spare < FEWEST_SPARE_ROWS or y.std() == 0:
        return 0.0
    residuals = y - (np.bincount(level, y) / counts)[level]
    return float(1 - residuals @ residuals / spare / y.var(ddof=1))
