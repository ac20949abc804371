"""NumPy arrays from .npy files and pickles, without running anything that they hold."""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from report.errors import InputError


class _Dtype:
    """Stands in for a dtype, whose own __setstate__ trusts the flags that a pickle gives it."""

    def __init__(self, code: str, *_: object) -> None:
        self.dtype = np.dtype(code)
        if self.dtype.kind not in "biufU":
            raise pickle.UnpicklingError(f"it holds an array of {self.dtype.name}")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    """Stands in for an array, which is then made from its raw bytes alone."""

    def __init__(self, *_: object) -> None:
        self.array: NDArray[Any] = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, by_column, raw = state
        self.fill(raw, dtype, shape, "F" if by_column else "C")

    def fill(self, raw: bytes | str, dtype: _Dtype, shape: Any, order: Any) -> "_Array":
        content = raw.encode("latin-1") if isinstance(raw, str) else raw
        self.array = np.frombuffer(content, dtype.dtype).reshape(shape, order=order)
        return self


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        match module.replace("._core", ".core"), name:
            case ("numpy", "ndarray") | ("numpy.core.multiarray", "_reconstruct"):
                return _Array
            case "numpy", "dtype":
                return _Dtype
            case "numpy.core.numeric", "_frombuffer":
                return lambda *parts: _Array().fill(*parts)
            case "_codecs", "encode":  # how protocol 2 spells bytes
                return lambda text, _: text.encode("latin-1")
        raise pickle.UnpicklingError(f"it asks for {module}.{name}")


def _unpickle(raw: bytes) -> NDArray[Any]:
    loaded = _ArraysOnly(io.BytesIO(raw), encoding="latin-1").load()
    if not isinstance(loaded, _Array):
        raise pickle.UnpicklingError(f"it holds a {type(loaded).__name__}")
    return loaded.array


def read_array(path: Path, raw: bytes) -> dict[str, NDArray[Any]]:
    """The columns of the array that the file holds, by name."""
    try:
        is_npy = raw.startswith(np.lib.format.MAGIC_PREFIX)
        array = np.load(io.BytesIO(raw), allow_pickle=False) if is_npy else _unpickle(raw)
    except Exception as error:  # damaged pickles raise almost anything
        raise InputError(
            f"{path.name} is not a plain NumPy array ({error}). Nothing in it was run. "
            "Save the data as CSV, or as an array of numbers."
        ) from None
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"{path.name} holds an array of shape {array.shape}, which is no table.")
    array = array.astype(array.dtype.newbyteorder("="))
    if array.dtype.names:
        return {name: array[name].ravel() for name in array.dtype.names}
    columns = array.reshape(len(array), -1).T
    return {f"column {number}": column for number, column in enumerate(columns, 1)}
