"""Importing a library without the slow parts that it rarely uses."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any


@contextmanager
def deferring(*names: str) -> Iterator[None]:
    """What is imported meanwhile gets stand-ins for these modules, which load them if used."""
    stand_ins = {name: _Module(name) for name in names if name not in sys.modules}
    sys.modules.update(stand_ins)
    try:
        yield
    finally:
        for name in stand_ins:
            del sys.modules[name]


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            return _Member(self, name)
        return getattr(import_module(self.__name__), name)


class _Member:
    """What `from module import name` gets."""

    def __init__(self, module: _Module, name: str) -> None:
        self.__module, self.__name = module, name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.__real()(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.__real(), name)

    def __real(self) -> Any:
        if isinstance(real := getattr(self.__module, self.__name), _Member):
            raise ImportError(f"{self.__module.__name__} is needed during the import after all")
        return real
