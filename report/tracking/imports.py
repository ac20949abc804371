"""Hooks for imports: users' code comes from its source, and a failed import is noted too."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, SourceFileLoader
from importlib.util import decode_source
from types import CodeType, ModuleType
from typing import Any

from report.tracking.callers import is_called_by
from report.tracking.clock import note_words
from report.tracking.compiled import note_extension
from report.tracking.libraries import is_users, record_of
from report.tracking.recorder import recorder

_POOL_RECEIVERS = frozenset(
    {"multiprocessing.connection", "multiprocessing.queues", "report.cache.calls.entries"}
)
_waiting: dict[str, list[Callable[[ModuleType], None]]] = {}


def when_imported(name: str, act: Callable[[ModuleType], None]) -> None:
    if name in sys.modules:
        act(sys.modules[name])
    else:
        _waiting.setdefault(name, []).append(act)


def install() -> None:
    sys.meta_path.insert(0, _Lookout)
    installed = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        recorder.read_path("source", loader.path)
        with recorder.paused():
            return _compile(loader) if is_users(loader.path) else installed(loader, name)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    _announce(SourceFileLoader)
    _announce(ExtensionFileLoader)
    for module in list(sys.modules.values()):
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str):
            if file.endswith(tuple(EXTENSION_SUFFIXES)):
                note_extension(file)
            recorder.read_path("source", file)


def note_code(code: CodeType) -> None:
    """Call it with the user's code, before that runs."""
    note_words(_constants(code))


def _constants(value: object) -> Iterator[object]:
    if isinstance(value, CodeType | tuple):
        for inner in value.co_consts if isinstance(value, CodeType) else value:
            yield from _constants(inner)
    else:
        yield value


def _compile(loader: SourceFileLoader) -> CodeType:
    """Python's own cache goes by time and size, and misses an edit that keeps both."""
    raw = loader.get_data(loader.path)
    code = compile(raw, loader.path, "exec", dont_inherit=True)
    recorder.sources[loader.path] = decode_source(raw)
    note_code(code)
    return code


def _announce(loader_class: Any) -> None:
    execute = loader_class.exec_module

    def exec_module(loader: Any, module: ModuleType) -> None:
        if loader_class is ExtensionFileLoader:
            note_extension(loader.path)
        execute(loader, module)
        for act in _waiting.pop(module.__name__, []):
            act(module)

    # Warnings and tracebacks pass over the frames of importlib, and know them by this name.
    exec_module.__code__ = exec_module.__code__.replace(co_filename=execute.__code__.co_filename)
    loader_class.exec_module = exec_module


class _Lookout:
    """Finds nothing, but notes each place where a new file would change what is imported."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> None:
        if name.partition(".")[0] in sys.stdlib_module_names:
            return
        with recorder.paused():
            for folder in filter(lambda entry: isinstance(entry, str), path or sys.path):
                stem = os.path.join(folder, name.rpartition(".")[2])
                if record_of(stem) or record_of(f"{stem}.py"):
                    break
                recorder.read_path("presence", f"{stem}.py")
                recorder.read_path("presence", os.path.join(stem, "__init__.py"))


def _on_unpickling(module: str, name: str) -> None:
    """A call that loads an object from a file runs its class, which no code of the call names."""
    if recorder.parts and not is_called_by(_POOL_RECEIVERS):
        recorder.remark("unpickled", f"{module}:{name}")


AUDITED: dict[str, Callable[..., None]] = {"pickle.find_class": _on_unpickling}
