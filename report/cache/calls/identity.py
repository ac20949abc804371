"""What makes a call the same call: its arguments, its code and all that the code reaches."""

import importlib.util
import inspect
import sys
from argparse import Namespace as Arguments
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, cast

from report.cache.calls.bytecode import Key, Outline, names_in_text, outline
from report.cache.calls.contents import ATOMS, Contents, Unsure
from report.tracking.ambient import extensions, settings
from report.tracking.callers import is_users_code, is_users_namespace
from report.tracking.fingerprints import digest
from report.tracking.libraries import is_users
from report.tracking.recorder import recorder

Namespace = Mapping[str, Any]
# With these, code can reach a global or a module without naming it.
_ANY_GLOBAL = {"eval", "exec", "globals"}
_ANY_MODULE = {
    "__import__",
    "import_module",
    "modules",
    "f_globals",
    "__globals__",
    "__subclasses__",
}
_BAGS = (Arguments, SimpleNamespace)
_LONGEST_FORMULA, _MOST_FORMULAS = 10_000, 1_000


class Identity:
    """`parts` holds a digest for the code and for each global, by what a message calls it."""

    def __init__(self, function: Any, arguments: Mapping[str, Any]) -> None:
        self.contents = Contents(self._reach)
        self.values: dict[str, Any] = dict(arguments)
        """The arguments and the globals, by name."""
        self._waiting: list[str] = []
        self._reaches_any_module = False
        self._extensions = extensions()
        try:
            self.arguments = self.contents.digest(dict(arguments)).hex()
            self.parts = {"its code": self.contents.digest(function).hex()}
            for value in arguments.values():
                self._reach_names_in(value, getattr(function, "__globals__", {}))
            for name, value in settings().items():
                self.parts[name] = self.contents.digest(value).hex()
            for name in self._waiting:  # grows as helpers are found
                self.parts[name] = self.contents.digest(self.values[name]).hex()
        except RecursionError:
            raise Unsure("what it is given or reaches is nested too deeply to compare") from None
        if self._reaches_any_module:
            imported = sorted(recorder.sources.items())
            self.parts["a module that it may import"] = self.contents.digest(imported).hex()
            self.contents.leans_on_earlier_reads = True  # a module may have read its settings

    def first_difference(self, parts: Mapping[str, str]) -> str:
        names = (
            name for name in {**self.parts, **parts} if self.parts.get(name) != parts.get(name)
        )
        return next(names, "").split(":", 1)[-1]

    def _reach(self, found: FunctionType | ModuleType) -> None:
        if isinstance(found, ModuleType):
            self._reach_all(vars(found))
            return
        code, namespace = outline(found.__code__), found.__globals__
        for path in code.paths:
            self._reach_names_in(self._reach_path(namespace, *path), namespace)
        self._reach_imports(code, namespace)
        for key, extension in self._extensions.items():
            if key.rpartition(".")[2] in code.names:
                self._add(key, extension)
        if any(path[0] in _ANY_GLOBAL for path in code.paths):
            self._reach_all(namespace)
        self._reaches_any_module |= bool(code.names & _ANY_MODULE)

    def _reach_all(self, namespace: Namespace) -> None:
        for name in list(namespace):
            if not name.startswith("__"):
                self._reach_path(namespace, name)

    def _reach_path(self, namespace: Namespace, name: str, *members: str | Key) -> object:
        """Of the user's modules and settings, only the members that are taken from them."""
        if name not in namespace:
            return None
        value = namespace[name]
        if members and isinstance(first := members[0], str) and _has_users_member(value, first):
            return self._reach_path(vars(value), first, *members[1:])
        for member in members:
            if isinstance(member, Key) and type(value) is dict and member.text in value:
                name, value = f"{name}[{member.text!r}]", value[member.text]
            elif isinstance(member, str) and _is_plain_attribute(value, member):
                name, value = f"{name}.{member}", vars(value)[member]
            else:
                break
        self._add(f"{namespace.get('__name__')}:{name}", value)
        return value

    def _add(self, key: str, value: object) -> None:
        if key not in self.values:
            self.values[key] = value
            self._waiting.append(key)

    def _reach_names_in(self, value: object, namespace: Namespace) -> None:
        """Those in a formula or a query, or in a short list or dict of them."""
        held = list(value.values()) if type(value) is dict else value
        is_short_list = isinstance(held, list | tuple) and len(held) <= _MOST_FORMULAS
        for text in cast(Sequence[object], held) if is_short_list else [held]:
            if isinstance(text, str) and len(text) < _LONGEST_FORMULA:
                for name in names_in_text(text):
                    self._reach_path(namespace, name)

    def _reach_imports(self, code: Outline, namespace: Namespace) -> None:
        """The user's modules that the function imports for itself are imported now, to be seen."""
        for module, names, dots in code.imports:
            if dots or _is_users_package(module.partition(".")[0]):
                with suppress(ImportError):
                    found = vars(__import__(module, dict(namespace), None, names, dots))
                    for name in names:
                        self._reach_path(found, name)
                    if not names:
                        self._reach_all(found)

    @property
    def shared_objects(self) -> dict[str, Any]:
        """Those of which a result must not get a mere copy."""
        return {name: value for name, value in self.values.items() if type(value) not in ATOMS}


def code_digest(name: str) -> str:
    """Of the class or function that a pickle calls `module:name`, or nothing for a library's."""
    module, _, path = name.partition(":")
    try:
        found = reduce(getattr, path.split("."), importlib.import_module(module))
    except (ImportError, AttributeError):
        return ""
    is_the_users = _is_users_module(sys.modules[module])
    return digest(repr(Identity(found, {}).parts)) if is_the_users else ""


def _is_users_module(value: object) -> bool:
    return isinstance(value, ModuleType) and is_users_namespace(vars(value))


def _has_users_member(module: object, name: str) -> bool:
    """A library's module has one if the user has put a function there."""
    if not isinstance(module, ModuleType) or name not in vars(module):
        return False
    return _is_users_module(module) or is_users_code(vars(module)[name])


def _is_plain_attribute(owner: object, name: str) -> bool:
    """Whether the user's class or object simply holds it, so that taking it runs no code."""
    kind = type(owner)
    if not (is_users_code(owner if kind is type else kind) or kind in _BAGS):
        return False
    held = getattr(owner, "__dict__", {})
    if name not in held or hasattr(type(held[name]), "__get__"):
        return False
    is_intercepted = isinstance(inspect.getattr_static(kind, "__getattribute__"), FunctionType)
    return not is_intercepted and not inspect.isdatadescriptor(getattr(kind, name, None))


def _is_users_package(name: str) -> bool:
    if name in sys.modules:
        return _is_users_module(sys.modules[name])
    spec = importlib.util.find_spec(name)
    if not spec:
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return any(is_users(str(place)) for place in places)
