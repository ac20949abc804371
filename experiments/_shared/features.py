"""A table's features as arrays, the form that every model takes."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
GAP = -1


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
