"""The decorator, and how a cached function travels to a pool or a cluster."""

import functools
import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import MethodType
from typing import Any, ParamSpec, TypeVar, cast

from report.project.imports import EXPERIMENTS_PACKAGE
from report.tracking.callers import is_users_namespace
from report.tracking.recorder import recorder
from report.workers.context import Context, current_context, enter

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def cached(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Reuse a call while its arguments, the code that it reaches and what it read are the same.

    Outside a build it does nothing.
    """
    if not (context := current_context()):
        return function
    wrapped = Cached(function, context)
    if _can_be_imported(function):
        return cast(Callable[Parameters, Result], wrapped)

    @functools.wraps(function)
    def sent_by_value(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        return cast(Result, wrapped(*args, **kwargs))

    return sent_by_value


class Cached:
    """An object, and no function, so that its pickle can carry the build's context to a cluster."""

    __wrapped__: Callable[..., Any]

    def __init__(self, function: Callable[..., Any], context: Context) -> None:
        functools.update_wrapper(self, function)
        self.context = context

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        from report.cache.calls.call import call

        return call(self.__wrapped__, self.context, args, kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __deepcopy__(self, memo: object) -> "Cached":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        function, arrival = self.__wrapped__, _Arrival(self.context)
        by_name = function.__module__, function.__qualname__
        return _rebuild, (arrival, by_name if _can_be_imported(function) else function)


class _Arrival:
    """Unpickled before the function, it readies a process that the build did not start."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (self._context,)


def _arrive(context: Context) -> Context:
    present = current_context()
    if present and recorder.journal:
        return present
    if not present or present.root != context.root or present.started < context.started:
        _forget_users_modules(context)
        enter(context)
    return context


def _forget_users_modules(context: Context) -> None:
    """A cluster's workers outlive a build, and the code may have been edited since the last."""
    for name, module in list(sys.modules.items()):
        names = getattr(module, "__dict__", {})
        is_in_project = Path(str(names.get("__file__"))).is_relative_to(context.root)
        is_helper = is_in_project and is_users_namespace(names) and name != "__main__"
        if is_helper or name.startswith(EXPERIMENTS_PACKAGE):
            del sys.modules[name]
    importlib.invalidate_caches()


def _rebuild(context: Context, function: Callable[..., Any] | tuple[str, str]) -> Cached:
    if callable(function):
        return Cached(function, context)
    module, name = function
    found = functools.reduce(getattr, name.split("."), importlib.import_module(module))
    return Cached(found.__wrapped__ if isinstance(found, Cached) else cast(Any, found), context)


def _can_be_imported(function: Callable[..., Any]) -> bool:
    return function.__module__ != "__main__" and "<" not in function.__qualname__
