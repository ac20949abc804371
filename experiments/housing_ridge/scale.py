"""The scale on which a target is fitted and its errors are measured."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from .._shared.features import Floats

# Keeps a wild extrapolation, and its square, finite.
LARGEST_LOG = 150


class Scale(StrEnum):
    LOG = "log"
    LOG1P = "log1p"
    RAW = "raw"

    @staticmethod
    def of(y: Floats) -> "Scale":
        """The logarithm where every value has one."""
        if y.min() > 0:
            return Scale.LOG
        return Scale.LOG1P if y.min() == 0 else Scale.RAW

    @property
    def measure(self) -> str:
        return "RMSE" if self is Scale.RAW else "RMSLE"

    def forward(self, y: Floats) -> Floats:
        if self is Scale.RAW:
            return y
        return np.log(y) if self is Scale.LOG else np.log1p(y)

    def back(self, z: Floats) -> Floats:
        if self is Scale.RAW:
            return z
        z = np.clip(z, -LARGEST_LOG, LARGEST_LOG)
        return np.exp(z) if self is Scale.LOG else np.expm1(np.maximum(z, 0))

    def undefined(self, y: Floats) -> NDArray[np.bool_]:
        """Marks the values that this scale cannot take."""
        lowest = {Scale.LOG: np.finfo(float).tiny, Scale.LOG1P: 0, Scale.RAW: -np.inf}
        return y < lowest[self]

    def error(self, actual: Floats, predicted: Floats) -> float:
        return float(np.sqrt(np.mean((self.forward(actual) - self.forward(predicted)) ** 2)))
