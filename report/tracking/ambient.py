"""Hooks for the state that libraries keep, which a cached call can depend on or change."""

import os
import random
import sys
from collections.abc import Callable, Mapping
from functools import partial
from types import ModuleType
from typing import Any

from report.tracking.fingerprints import value_digest
from report.tracking.imports import when_imported
from report.tracking.recorder import recorder
from report.tracking.trace import Event
from report.tracking.wrapping import watch, watch_members

_SETTINGS: dict[str, Callable[[Any], Mapping[str, object]]] = {
    "decimal": lambda decimal: {"prec": (c := decimal.getcontext()).prec, "rounding": c.rounding},
    "numpy": lambda numpy: numpy.geterr(),
    "sklearn": lambda sklearn: sklearn.get_config(),
}
_EFFECTS = {
    "IPython.core.display_functions": ("display", "displays something"),
    "matplotlib.figure": ("Figure.__init__", "draws a figure"),
    "matplotlib.pyplot": ("gcf", "draws a figure"),
}
_defaults: dict[str, Mapping[str, object]] = {}


def install() -> None:
    for library in _SETTINGS:
        when_imported(library, _keep_defaults)
    for library, (member, effect) in _EFFECTS.items():
        when_imported(
            library, partial(watch_members, patterns=member, observe=partial(_on_effect, effect))
        )
    watch(random, "seed", partial(_on_seed, "random"))
    when_imported("numpy.random", _watch_numpy)


def settings() -> dict[str, object]:
    """The working folder, and the libraries' settings that are not at their defaults."""
    changed = {
        f"{library}.{name}": value
        for library, defaults in list(_defaults.items())
        for name, value in _SETTINGS[library](sys.modules[library]).items()
        if value != defaults.get(name)
    }
    return dict(sorted(changed.items())) | {"folder": os.getcwd()}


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
    _defaults[module.__name__] = _SETTINGS[module.__name__](module)


def _watch_numpy(module: ModuleType) -> None:
    watch(module, "seed", partial(_on_seed, module.__name__))
    watch(module, "default_rng", _on_new_generator)


def _on_seed(module: str, *args: object, **kwargs: object) -> None:
    _on_new_generator(*args, **kwargs)
    note_seeding(module)


def _on_new_generator(*args: object, **kwargs: object) -> None:
    seed = next(iter([*args, *kwargs.values()]), None)
    if seed is None:
        _on_effect("draws random numbers with no seed")


def _on_effect(effect: str, *_: object, **__: object) -> None:
    recorder.remark("effect", effect)
