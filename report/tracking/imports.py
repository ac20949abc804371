"""Imports as dependencies: users' code comes from its source, and a failed import is noted."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ExtensionFileLoader, SourceFileLoader
from importlib.util import decode_source
from types import CodeType, ModuleType
from typing import Any

from report.tracking.ledger import ledger
from report.tracking.libraries import is_users

sources: dict[str, str] = {}
"""The text of each of the user's modules that has been imported, by its file."""

_ASKS_THE_DATE = re.compile(r"""\.(today|now|utcnow)\(|["'](today|now)["']""")
_waiting: dict[str, Callable[[ModuleType], None]] = {}


def when_imported(name: str, act: Callable[[ModuleType], None]) -> None:
    if name in sys.modules:
        act(sys.modules[name])
    else:
        _waiting[name] = act


def watch_imports() -> None:
    sys.meta_path.insert(0, _Lookout)
    installed = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        with ledger.paused():
            edited = is_users(loader.path)
        return _compile(loader) if edited else installed(loader, name)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    _announce(SourceFileLoader)
    _announce(ExtensionFileLoader)


def _compile(loader: SourceFileLoader) -> CodeType:
    """Python's own cache goes by time and size, and misses an edit that keeps both."""
    ledger.note_path("file", loader.path)
    raw = loader.get_data(loader.path)
    code = compile(raw, loader.path, "exec", dont_inherit=True)
    sources[loader.path] = decode_source(raw)
    if _ASKS_THE_DATE.search(sources[loader.path]):
        ledger.note("day")
    return code


def _announce(loader_class: Any) -> None:
    execute = loader_class.exec_module

    def exec_module(loader: object, module: ModuleType) -> None:
        execute(loader, module)
        if act := _waiting.pop(module.__name__, None):
            act(module)

    loader_class.exec_module = exec_module


class _Lookout:
    """Finds nothing, but notes each place where a new file would change what is imported."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> None:
        if name.partition(".")[0] not in sys.stdlib_module_names:
            for folder in path or sys.path:
                stem = os.path.join(folder, name.rpartition(".")[2])
                ledger.note_path("presence", f"{stem}.py")
                ledger.note_path("presence", os.path.join(stem, "__init__.py"))
