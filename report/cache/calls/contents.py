"""A digest of any value by its content, which is the same in every process."""

import copyreg
import functools
import marshal
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from types import (
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any

import numpy as np
import xxhash

from report.cache.calls.bytecode import outline
from report.cache.calls.decorator import Cached
from report.tracking.ambient import global_generator
from report.tracking.callers import is_users_code, is_users_namespace

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes, type(...)})
GLOBAL_GENERATORS = ("random", "numpy.random")
_GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)
_PARTS_OF_A_RECIPE = 5
"""What makes an object, its arguments, state, items and entries. A sixth only sets the state."""
# What Python and pickle keep in a class for themselves.
_BOOKKEEPING = frozenset(
    """
    __annotate_func__ __annotations_cache__ __dict__ __doc__ __firstlineno__ __slotnames__
    __weakref__ _abc_impl
    """.split()
)
# Their content is in files that were named, or read, before the call.
_LAZY = (
    "functools._lru_cache",
    "lightgbm.basic.Dataset",
    "polars.lazyframe.",
    "pyarrow._dataset",
    "pyarrow.parquet.",
)


class Unsure(Exception):
    """It is not certain that a call could be reused. The message says why."""


class Contents:
    """`reach` is told of each of the user's functions and modules that is met."""

    def __init__(self, reach: Callable[[FunctionType | ModuleType], None]) -> None:
        self.generators: list[Any] = []
        self.leans_on_earlier_reads = False
        self._reach = reach
        self._known: dict[int, tuple[object, bytes]] = {}
        for module in GLOBAL_GENERATORS:  # these count only for a call that draws from them
            self._known[id(global_generator(module))] = None, module.encode()

    def digest(self, value: object) -> bytes:
        if type(value) in ATOMS:
            return _hash(_flat(value))
        if id(value) not in self._known:
            self._known[id(value)] = value, b"itself"
            self._known[id(value)] = value, self._first_digest(value)
        return self._known[id(value)][1]

    def _first_digest(self, value: Any) -> bytes:
        kind = f"{type(value).__module__}.{type(value).__qualname__}"
        self.leans_on_earlier_reads |= kind.startswith(_LAZY)
        if isinstance(value, _GENERATORS):
            self.generators.append(value)
        if type(value) in (list, tuple):
            is_flat = ATOMS.issuperset(map(type, value))
            return _hash(kind.encode(), *([_flat(value)] if is_flat else map(self.digest, value)))
        if type(value) in (set, frozenset):
            return _hash(kind.encode(), *sorted(map(self.digest, sorted(value, key=_place))))
        if type(value) in (bytearray, pickle.PickleBuffer):
            return _hash(value if isinstance(value, bytearray) else value.raw())
        return self.digest(self._parts(value, kind))

    def _parts(self, value: Any, kind: str) -> tuple[object, ...]:
        """Simpler values that say all there is to say about this one."""
        if type(value) in (dict, MappingProxyType):
            return kind, list(value), list(value.values())
        if type(value) in (np.ndarray, np.memmap):  # joblib hands large arrays over as maps
            return "array", value.shape, str(value.dtype), *_array_parts(value)
        if kind.startswith("numpy.ma.") and type(value) is np.ma.MaskedArray:
            # Its pickle tells whether it has been pickled before.
            return kind, value.data, np.ma.getmaskarray(value), value.fill_value
        if isinstance(value, ModuleType):
            if is_users_namespace(vars(value)):
                self._reach(value)
            return "module", value.__name__
        if isinstance(value, FunctionType | type) and _is_a_librarys(value):
            return value.__module__, value.__qualname__
        if isinstance(value, FunctionType):
            return self._function_parts(value)
        if isinstance(value, type):
            members = {k: v for k, v in vars(value).items() if k not in _BOOKKEEPING}
            return value.__qualname__, type(value), value.__bases__, members
        return _wrapper_parts(value, kind) or _pickled_parts(value, kind)

    def _function_parts(self, function: FunctionType) -> tuple[object, ...]:
        if is_users_namespace(function.__globals__):
            self._reach(function)
        elif function.__globals__ is vars(functools) and "registry" in vars(function):
            return (vars(function)["registry"],)  # singledispatch, without its cache
        cells = [_held_in(cell) for cell in function.__closure__ or ()]
        defaults = function.__defaults__, function.__kwdefaults__
        return _flat(outline(function.__code__).steps), defaults, cells, vars(function)


def _hash(*pieces: Any) -> bytes:
    hasher = xxhash.xxh3_128()
    for piece in pieces:
        hasher.update(piece)
    return hasher.digest()


def _flat(value: Any) -> bytes:
    return marshal.dumps(value, 2)  # later versions mark the objects that are shared


def _place(member: object) -> bytes:
    """An order for a set that does not depend on the hash seed, where there is a cheap one."""
    return _flat(member) if type(member) in ATOMS else b""


def _array_parts(array: Any) -> Iterator[object]:
    if array.dtype.names:  # the bytes between its fields are arbitrary
        yield from (array[name] for name in array.dtype.names)
    elif array.dtype.hasobject or array.dtype.kind == "T":
        yield array.ravel().tolist()
    else:
        is_by_column = array.flags.f_contiguous and not array.flags.c_contiguous
        flat = np.ascontiguousarray(array.T if is_by_column else array).reshape(-1)
        yield from (is_by_column, _hash(flat.view(np.uint8)) if flat.nbytes else b"")


def _is_a_librarys(value: FunctionType | type) -> bool:
    """Whether its name says what it is, given the library's version."""
    is_at_top = "<" not in value.__qualname__ and value.__module__ in sys.modules
    return (isinstance(value, type) or is_at_top) and not is_users_code(value)


def _held_in(cell: Any) -> object:
    try:
        return [cell.cell_contents]
    except ValueError:  # not yet assigned
        return []


def _wrapper_parts(value: Any, kind: str) -> tuple[object, ...]:
    """For what wraps a function but is not pickled by its content."""
    if isinstance(value, property):
        return kind, value.fget, value.fset, value.fdel
    if isinstance(value, functools.cached_property):
        return kind, value.func
    if isinstance(value, GetSetDescriptorType | MemberDescriptorType):
        return kind, value.__name__
    if isinstance(value, Cached | classmethod | staticmethod) or kind.startswith("functools._lru"):
        return kind, value.__wrapped__
    if kind.startswith("numba.") and hasattr(value, "__wrapped__"):
        return kind, value.__wrapped__, getattr(value, "targetoptions", None)
    return ()


def _pickled_parts(value: Any, kind: str) -> tuple[object, ...]:
    reducers: Mapping[type, Callable[[Any], Any]] = copyreg.dispatch_table
    try:
        reducer = reducers.get(type(value))
        recipe = reducer(value) if reducer else value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
    except Exception:
        raise Unsure(f"it is given or reaches a {kind}, whose content cannot be compared") from None
    if isinstance(recipe, str):
        return getattr(value, "__module__", ""), recipe
    parts = recipe[:_PARTS_OF_A_RECIPE]
    return type(value), *(list(part) if isinstance(part, Iterator) else part for part in parts)
