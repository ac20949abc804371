"""An experiment's parameters, as its signature and docstring give them."""

import inspect
import re
import typing
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from report.errors import InputError, nearest
from report.execute.conversion import Mismatch, convert, describe
from report.inputs.redaction import without_secrets
from report.project.model import Typed

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Parameter:
    kind: Any
    default: Any
    help: str


@dataclass(frozen=True)
class Signature:
    experiment: str
    summary: str
    parameters: dict[str, Parameter]
    takes_any: bool

    def handed(self, reports: Iterable[str]) -> dict[str, str]:
        """The parameters that are named after one of these reports, and so receive its results."""
        named = {re.sub("[-.]", "_", report): report for report in reports}
        return {name: report for name, report in named.items() if name in self.parameters}

    def bind(self, given: Mapping[str, Any], used: Iterable[str] = ()) -> dict[str, Any]:
        """Each parameter's value, of the type that it asks for, but for those of `used` reports."""
        handed = self.handed(used)
        values = {name: p.default for name, p in self.parameters.items() if name not in handed}
        for written, value in map(self._switched, given.items()):
            name = self._name(written, value)
            kind = self.parameters[name].kind if name in self.parameters else Any
            try:
                values[name] = convert(value, kind)
            except Mismatch:
                shown = " ".join(value.words) if isinstance(value, Typed) else value
                problem = f"must be {describe(kind)}, not {without_secrets(shown)!r}"
                raise InputError(f'The parameter "{name}" {problem}.') from None
        for name, value in values.items():
            if value is REQUIRED:
                wanted = describe(self.parameters[name].kind)
                raise InputError(f'{self.experiment} needs the parameter "{name}" ({wanted}).')
        return values

    def _switched(self, flag: tuple[str, Any]) -> tuple[str, Any]:
        """--no-shuffle means --shuffle false."""
        name, value = flag
        is_bare = isinstance(value, Typed) and not value.words
        negates = is_bare and name.startswith("no_") and name not in self.parameters
        return (name.removeprefix("no_"), Typed(("false",))) if negates else flag

    def _name(self, written: str, value: object) -> str:
        if written in self.parameters:
            return written
        folded = {name.casefold(): name for name in self.parameters}
        heading = re.sub(r"[ -]", "_", written.casefold())
        if isinstance(value, Typed) and heading in folded:  # "Max degree" in a roster
            return folded[heading]
        if not self.takes_any:
            hint = nearest(written, self.parameters)
            raise InputError(f'{self.experiment} has no parameter "{written}". {hint}')
        return written


def read_signature(experiment: str, function: Callable[..., Any]) -> Signature:
    docstring = inspect.getdoc(function) or ""
    found = inspect.signature(function).parameters.values()
    parameters = {
        p.name: Parameter(_kind(p, function), p.default, _help(p.name, docstring))
        for p in found
        if p.kind in (p.KEYWORD_ONLY, p.POSITIONAL_OR_KEYWORD)
    }
    summary = " ".join(docstring.partition("\n\n")[0].split())
    return Signature(experiment, summary, parameters, any(p.kind == p.VAR_KEYWORD for p in found))


def _kind(parameter: inspect.Parameter, function: Callable[..., Any]) -> Any:
    if parameter.annotation is REQUIRED:
        plain = (bool, int, float, str, Path, list, tuple)
        return next((kind for kind in plain if isinstance(parameter.default, kind)), Any)
    # One by one, since the return type is often imported for type checkers alone.
    holder = type("", (), {"__annotations__": {"it": parameter.annotation}})
    names = {"Path": Path} | vars(typing) | getattr(inspect.unwrap(function), "__globals__", {})
    try:
        return typing.get_type_hints(holder, names)["it"]
    except Exception as error:
        raise InputError(f'Cannot tell the type of "{parameter.name}": {error}.') from None


def _help(name: str, docstring: str) -> str:
    entry = re.search(rf"(?m)^( +){name}(?: \(.*?\))?: (.*(?:\n\1 +.*)*)", docstring)
    return " ".join(entry[2].split()) if entry else ""
