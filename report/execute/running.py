"""Describing an experiment, checking its parameters and running it."""

import json
import os
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from report import __version__
from report.errors import InputError, nearest
from report.execute import conversion
from report.execute.loading import users_code
from report.execute.results.saving import apply_style, save_results
from report.execute.results.values import Sorter
from report.execute.signature import REQUIRED, Signature
from report.inputs.files import options_of, with_options
from report.inputs.redaction import without_secrets
from report.inputs.urls import Url
from report.project.files import short_name
from report.tracking import imports, native
from report.tracking.fingerprints import Read
from report.tracking.ledger import ledger
from report.tracking.libraries import name_and_version, record_of


def describe(folder: Path, signature: Signature) -> None:
    """What the command line needs to know in order to offer the parameters as flags."""
    flags = {
        name: {
            "kind": conversion.describe(parameter.kind),
            "help": parameter.help,
            "default": _default(parameter.default),
        }
        for name, parameter in signature.parameters.items()
    }
    (folder / "about.json").write_text(json.dumps({"summary": signature.summary, "flags": flags}))


def check(
    folder: Path,
    signature: Signature,
    params: dict[str, dict[str, Any]],
    used: Mapping[str, tuple[str, ...]],
) -> None:
    """Check each report's parameters, and list the URLs among them."""
    urls = {}
    for report, given in params.items():
        try:
            urls[report] = _check_files(signature, given, used.get(report, ()))
        except InputError as error:
            raise InputError(f"{report}: {error}") from None
    (folder / "urls.json").write_text(json.dumps(urls))


def _check_files(signature: Signature, given: dict[str, Any], used: tuple[str, ...]) -> list[str]:
    files: list[Path | Url] = []
    _map_files(signature.bind(given, used), files.append)
    for file in files:
        # A report that this one uses may be about to write the file.
        if isinstance(file, Path) and not used and not file.exists():
            beside = sorted(os.listdir(file.parent)) if file.parent.is_dir() else []
            hint = nearest(file.name, beside) if beside else ""
            raise InputError(f"There is no file {file}. {hint}".strip())
    return [file.written for file in files if isinstance(file, Url)]


def run(
    folder: Path,
    load: Callable[[], tuple[Callable[..., Any], Signature]],
    params: dict[str, Any],
    downloads: dict[str, Path],
    used: Mapping[str, Path | dict[str, Path]],
) -> None:
    if "numpy.random" in sys.modules:  # or every fork would draw the same numbers
        sys.modules["numpy.random"].seed()
    native.watch_native_readers()
    imports.when_imported("matplotlib", lambda _: apply_style())
    function, signature = load()
    bound = signature.bind(params, used)
    shown = {name: _shown(value) for name, value in bound.items()}

    def local(file: Path | Url) -> Path:
        path = downloads[file.written] if isinstance(file, Url) else file
        ledger.note_tree(path)
        near = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        return with_options(near, options_of(file))

    with users_code():
        returned = function(**_map_files(bound, local))
    if not isinstance(returned, Mapping):
        raise InputError(f"run must return a dict, not {type(returned).__name__}.")

    inputs = _inputs(downloads)
    results = replace(save_results(folder, returned), params=shown, inputs=inputs)
    replace(results, versions=_versions()).save(folder)
    code = {short_name(Path(file), Path.cwd()): text for file, text in imports.sources.items()}
    (folder / "code.json").write_text(json.dumps({"summary": signature.summary, "files": code}))
    native.doubt_other_native_code()


def _map_files(value: Any, change: Callable[[Path | Url], object]) -> Any:
    if isinstance(value, Path | Url):
        return change(value)
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(_map_files(item, change) for item in value)
    if type(value) is dict:
        return {key: _map_files(item, change) for key, item in value.items()}
    return value


def _default(value: Any) -> str:
    if value is REQUIRED:
        return ", required"
    return "" if _shown(value) in (None, []) else f"; default: {_shown(value)}"


def _shown(value: Any) -> Any:
    """A parameter as it is published."""
    try:
        return without_secrets(Sorter().sort([value])[0])
    except (InputError, TypeError):  # a default such as a function or a model
        return getattr(value, "__name__", type(value).__name__)


def _inputs(downloads: dict[str, Path]) -> dict[str, str]:
    addresses = {str(path): str(Url(written)) for written, path in downloads.items()}
    found = {
        (
            addresses.get(file) or short_name(Path(file), Path.cwd()),
            ledger.reads[Read("file", file)],
        )
        for file in ledger.inputs
    }
    inputs: dict[str, str] = {}
    for name, digest in sorted(found):
        inputs[f"{name} ({digest[:8]})" if name in inputs else name] = digest
    return inputs


def _versions() -> dict[str, str]:
    """Python, labpress and the libraries that the experiment's own code imports."""
    versions = {"python": sys.version.split()[0], "labpress": __version__}
    code = "\n".join(imports.sources.values())
    for name in sorted(set(re.findall(r"(?m)^\s*(?:from|import) (\w+)", code))):
        spec = PathFinder.find_spec(name)  # whether or not this run got as far as importing it
        if spec and (record := record_of(spec.origin or "")):
            ledger.note("library", record)
            versions.update([name_and_version(record)])
    return versions
