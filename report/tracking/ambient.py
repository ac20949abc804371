"""Hooks for the state that libraries keep, which a cached call can depend on or change."""

import os
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import ModuleType
from typing import Any

from report.tracking.callers import callers, is_importing, is_users_code, is_users_namespace
from report.tracking.fingerprints import value_digest
from report.tracking.imports import when_imported
from report.tracking.recorder import recorder
from report.tracking.trace import Event
from report.tracking.wrapping import watch, watch_members

_SETTINGS: dict[str, Callable[[Any], Mapping[str, object]]] = {
    "decimal": lambda decimal: {"prec": (c := decimal.getcontext()).prec, "rounding": c.rounding},
    "numpy": lambda numpy: numpy.geterr() | numpy.get_printoptions(),
    "pandas": lambda pandas: dict(_flattened(pandas.options.d)),
    "polars": lambda polars: polars.Config.state(),
    "sklearn": lambda sklearn: sklearn.get_config(),
    "warnings": lambda warnings: dict.fromkeys(_raised(warnings.filters), "error"),
}
# The classes to which people add methods, accessors and namespaces of their own.
_EXTENDED = {
    "pandas": ("DataFrame", "Index", "Series"),
    "polars": ("DataFrame", "Expr", "LazyFrame", "Series"),
}
_EFFECTS = {
    "IPython.core.display_functions": ("display", "displays something"),
    "matplotlib.figure": ("Figure.__init__", "draws a figure"),
    "matplotlib.pyplot": ("gcf", "draws a figure"),
}
# Libraries use these for names and keys, which have no bearing on results.
_CHANCE = {"os": "urandom", "secrets": "choice randbelow token_*", "uuid": "uuid1 uuid4 uuid7"}
_defaults: dict[str, Mapping[str, object]] = {}


def install() -> None:
    for library in _SETTINGS:
        when_imported(library, _keep_defaults)
    for library, (member, effect) in _EFFECTS.items():
        when_imported(
            library, partial(watch_members, patterns=member, observe=partial(_on_effect, effect))
        )
    for library, members in _CHANCE.items():
        when_imported(library, partial(watch_members, patterns=members, observe=_on_chance))
    watch(random.Random, "__init__", _on_own_generator)
    watch(random, "seed", partial(_on_seed, "random"))
    when_imported("numpy.random", _watch_numpy)


def settings() -> dict[str, object]:
    """The working folder, and the libraries' settings that are not at their defaults."""
    with recorder.paused():
        changed = {
            f"the setting {name} of {library}": value
            for library, defaults in list(_defaults.items())
            for name, value in _SETTINGS[library](sys.modules[library]).items()
            if value != defaults.get(name)
        }
    return dict(sorted(changed.items())) | {"the working folder": os.getcwd()}


def extensions() -> dict[str, object]:
    """What the user has added to the classes of libraries, by names such as DataFrame.clean."""
    return {
        f"{library}:{owner}.{name}": part
        for library in sorted(_EXTENDED.keys() & _defaults.keys())
        for owner in _EXTENDED[library]
        for name, member in vars(getattr(sys.modules[library], owner)).items()
        for part in _code_behind(member)
        if is_users_code(part)
    }


def global_generator(module: str) -> Any:
    """The one behind the functions of `random` or `numpy.random`."""
    return sys.modules[module].shuffle.__self__


def state_of(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return generator.getstate()
    return (
        generator.get_state() if hasattr(generator, "get_state") else generator.bit_generator.state
    )


def set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, random.Random):
        generator.setstate(state)
    elif hasattr(generator, "set_state"):
        generator.set_state(state)
    else:
        generator.bit_generator.state = state


def note_seeding(module: str) -> None:
    """With the state before it, which tells whether anything was drawn earlier in the call."""
    if any(part.wants("seeded", module) for part in recorder.parts):
        recorder.enter(Event("seeded", module, value_digest(state_of(global_generator(module)))))


def _keep_defaults(module: ModuleType) -> None:
    with recorder.paused():
        _defaults[module.__name__] = _SETTINGS[module.__name__](module)


def _flattened(options: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in options.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _raised(filters: list[Any]) -> Iterator[str]:
    """Python's own kinds of warning that are errors. Libraries add narrower filters."""
    for action, message, category, module, _line in filters:
        if action == "error" and category.__module__ == "builtins" and not (message or module):
            yield category.__name__


def _code_behind(member: object) -> list[object]:
    if isinstance(member, property):
        return [member.fget]
    is_accessor = hasattr(member, "__get__") and not callable(member)
    return list(getattr(member, "__dict__", {}).values()) if is_accessor else [member]


def _watch_numpy(module: ModuleType) -> None:
    watch(module, "seed", partial(_on_seed, module.__name__))
    watch(module, "default_rng", _on_new_generator)


def _on_seed(module: str, *args: object, **kwargs: object) -> None:
    _on_new_generator(*args, **kwargs)
    note_seeding(module)


def _on_new_generator(*args: object, **kwargs: object) -> None:
    seed = next(iter([*args, *kwargs.values()]), None)
    if seed is None and not is_importing():  # SciPy draws the examples in its docstrings
        _on_effect("draws random numbers with no seed")


def _on_own_generator(_generator: object, x: object = None) -> None:
    if x is None:
        _on_chance()


def _on_chance(*_: object, **__: object) -> None:
    if is_users_namespace(next(callers()).f_globals):
        _on_new_generator()


def _on_effect(effect: str, *_: object, **__: object) -> None:
    recorder.remark("effect", effect)
