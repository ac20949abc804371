"""Watching the calls of a function, in such a way that its callers notice nothing."""

import ctypes
import fnmatch
import functools
import gc
import inspect
import sys
from collections.abc import Callable, Iterator
from types import ClassMethodDescriptorType, ModuleType
from typing import Any

from report.tracking.recorder import recorder

Observer = Callable[..., None]
_CALL = compile("__call()", "<labpress>", "eval")


def watch(owner: Any, name: str, observe: Observer) -> None:
    """Show `observe` the arguments of each call to this member of a module or a class."""
    original = inspect.getattr_static(owner, name)
    if isinstance(original, type):
        replace(owner, name, _watched_class(original, observe))
    elif isinstance(owner, type):
        replace(owner, name, _watched_method(original, observe))
    else:
        replace(owner, name, _watched_function(original, observe, owner.__name__))


def watch_members(
    module: ModuleType,
    patterns: str,
    observe: Observer,
    how: Callable[[object, str, Observer], None] = watch,
) -> None:
    for owner, name in _members(module, patterns):
        original = inspect.getattr_static(owner, name)
        how(owner, name, observe)
        if inspect.isfunction(original) and owner is module:
            _replace_in_package(
                module.__name__.partition(".")[0], name, original, getattr(module, name)
            )


def _members(module: ModuleType, patterns: str) -> Iterator[tuple[object, str]]:
    """Each owner and name that patterns such as `read_*` or `Table.write` match in this version."""
    for pattern in patterns.split():
        holder, _, member = pattern.rpartition(".")
        owners = [vars(module)[name] for name in fnmatch.filter(vars(module), holder)]
        for owner in owners if holder else [module]:
            yield from ((owner, name) for name in fnmatch.filter(vars(owner), member))


def replace(owner: Any, name: str, value: object) -> None:
    try:
        setattr(owner, name, value)
    except TypeError:  # a compiled class takes new members only through its own dict
        gc.get_referents(vars(owner))[0][name] = value
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))


def _replace_in_package(package: str, name: str, original: object, value: object) -> None:
    """Wherever the package offers the same thing under this name."""
    for module_name, module in list(sys.modules.items()):
        is_inside = f"{module_name}.".startswith(f"{package}.")
        if is_inside and getattr(module, "__dict__", {}).get(name) is original:
            setattr(module, name, value)


def observing(original: Callable[..., Any], observe: Observer) -> Callable[..., Any]:
    @functools.wraps(original, updated=())
    def observed(*args: Any, **kwargs: Any) -> Any:
        if not recorder.is_paused:
            with recorder.paused():
                observe(*args, **kwargs)
        return original(*args, **kwargs)

    return observed


def watch_in_callers_scope(owner: Any, name: str, observe: Observer) -> None:
    """As `watch`, for a function that looks names up in its caller's scope, as DuckDB's do."""
    original = inspect.getattr_static(owner, name)
    show = observing(lambda *_, **__: None, observe)

    @functools.wraps(original, updated=())
    def observed(*args: Any, **kwargs: Any) -> Any:
        show(*args, **kwargs)
        caller = sys._getframe(1)
        scope = {**caller.f_locals, "__call": functools.partial(original, *args, **kwargs)}
        return eval(_CALL, caller.f_globals, scope)

    replace(owner, name, observed)


class Builtin(staticmethod):  # type: ignore[type-arg]
    """Like a compiled function, it is pickled by name and does not become a method in a class."""

    def __init__(self, function: Callable[..., Any], module: str) -> None:
        super().__init__(function)
        self.__module__, self.__qualname__ = module, function.__name__

    def __reduce__(self) -> str:
        return self.__qualname__


def _watched_function(original: Any, observe: Observer, module: str) -> Callable[..., Any]:
    observed = observing(original, observe)
    return observed if inspect.isfunction(original) else Builtin(observed, module)


def _watched_method(original: Any, observe: Observer) -> object:
    if isinstance(original, staticmethod):
        return staticmethod(observing(original.__func__, observe))
    if isinstance(original, classmethod | ClassMethodDescriptorType):

        @functools.wraps(original, updated=())  # type: ignore[arg-type]
        def unbound(owner: type, *args: Any, **kwargs: Any) -> Any:
            return original.__get__(None, owner)(*args, **kwargs)

        return classmethod(observing(unbound, observe))
    return observing(original, observe)


def _watched_class(original: type, observe: Observer) -> type:
    """A compiled class has no Python constructor to watch. This one stands in for it."""
    make = observing(original, observe)

    class Watched(type):
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            return (make if cls is watched else super().__call__)(*args, **kwargs)

        def __instancecheck__(cls, value: object) -> bool:
            return (
                isinstance(value, original) if cls is watched else super().__instancecheck__(value)
            )

    watched = Watched(original.__name__, (original,), {"__module__": original.__module__})
    return watched
