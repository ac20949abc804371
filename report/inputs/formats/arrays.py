"""NumPy arrays from .npy files and pickles, without running anything that they hold."""

import io
import pickle
import pickletools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from report.errors import InputError
from report.inputs.grid import check_size

MAX_STEPS = 200
_STEPS_OF_A_LIST = {
    *("FLOAT", "BINFLOAT", "INT", "BININT", "BININT1", "BININT2"),
    *("FRAME", "MARK", "APPEND", "APPENDS"),
}


class _Dtype:
    """Stands in for a dtype, whose own __setstate__ trusts the flags that a pickle gives it."""

    def __init__(self, code: str, *_: object) -> None:
        if not re.fullmatch(r"[biuf]\d+", code):
            raise pickle.UnpicklingError("its values are not numbers")
        self.dtype = np.dtype(code)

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
    # A few bytes can make pickle reserve gigabytes or hash for ever; an array needs no such steps.
    steps = 0
    for step, argument, _ in pickletools.genops(raw):
        steps += step.name not in _STEPS_OF_A_LIST
        is_far_in_memo = step.name.endswith("PUT") and int(argument or 0) > MAX_STEPS
        if steps > MAX_STEPS or is_far_in_memo or re.search("DICT|SET", step.name):
            raise pickle.UnpicklingError("it holds other Python objects")
    loaded = _ArraysOnly(io.BytesIO(raw), encoding="latin-1").load()
    if isinstance(loaded, list) and all(isinstance(item, int | float) for item in loaded):
        return np.array(loaded)
    if not isinstance(loaded, _Array):
        raise pickle.UnpicklingError(f"it holds a {type(loaded).__name__}")
    return loaded.array


def is_array(path: Path, raw: bytes) -> bool:
    named = path.suffix.lower() in (".npy", ".pkl", ".pickle")
    return named or re.match(rb"\x93NUMPY|\x80[\x02-\x05]", raw) is not None


def read_array(name: str, raw: bytes, gaps: Sequence[str]) -> pd.DataFrame:
    try:
        is_npy = raw.startswith(np.lib.format.MAGIC_PREFIX)
        array = np.load(io.BytesIO(raw), allow_pickle=False) if is_npy else _unpickle(raw)
        if array.ndim not in (1, 2) or not array.nbytes:
            raise ValueError(f"its shape is {array.shape}")
        check_size(name, len(array), array[0].size)
        if array.dtype.names:
            frame = pd.DataFrame(array.astype(array.dtype.newbyteorder("=")))
        else:
            numbers = array.astype(np.float64, casting="same_kind")
            frame = pd.DataFrame(numbers).rename(columns=lambda at: f"column {at + 1}")
    except InputError:
        raise
    except Exception as error:  # damaged files raise almost anything
        raise InputError(
            f"{name} is not a plain NumPy array ({str(error)[:100]}). Nothing in it was run. "
            "Save the data as CSV, or as rows and columns of numbers."
        ) from None
    for title, values in frame.select_dtypes("number").items():
        if (rows := np.flatnonzero(np.isinf(values))).size:
            raise InputError(f'{name}, row {rows[0] + 1}, column "{title}": the value is infinite.')
    marks = pd.to_numeric(pd.Series(gaps), errors="coerce").dropna()
    return frame.mask(frame.isin(list(marks))) if len(marks) else frame
