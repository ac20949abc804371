"""Describing an experiment, checking its parameters and running it."""

import gc
import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

from report.errors import InputError, nearest
from report.execute import conversion
from report.execute.failures import users_code
from report.execute.provenance import code_files, input_files, versions
from report.execute.results.saving import save_results
from report.execute.results.values import as_json
from report.execute.signature import REQUIRED, Signature
from report.inputs.files import DescribedPath, options_of, with_options
from report.inputs.redaction import without_secrets
from report.inputs.urls import Url
from report.results import SavedResults, save_code
from report.tracking.clock import note_words
from report.tracking.recorder import recorder
from report.workers.worker import RARE_COLLECTIONS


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
    root = Path.cwd()
    if "numpy.random" in sys.modules:  # or every fork would draw the same numbers
        with recorder.paused():
            sys.modules["numpy.random"].seed()
    function, signature = load()
    bound = signature.bind(params, used)
    shown = {name: _shown(value) for name, value in bound.items()}
    note_words(bound.values())

    def local(file: Path | Url) -> Path:
        path = downloads[file.written] if isinstance(file, Url) else file
        recorder.read_path("file", path)
        near = path.relative_to(root) if path.is_relative_to(root) else path
        return with_options(near, options_of(file))

    handed = {name: _results_in(used[report]) for name, report in signature.handed(used).items()}
    arguments = _map_files(bound, local)
    described = {name: _files_with_options(value) for name, value in arguments.items()}
    with users_code(root=root):
        returned = function(**arguments, **handed)
    _check_options_were_taken(described)
    if not isinstance(returned, Mapping):
        raise InputError(f"run must return a dict, not {type(returned).__name__}.")

    inputs = input_files(root, downloads)
    gc.set_threshold(RARE_COLLECTIONS)  # the user's code is done
    with chdir(root):
        results = save_results(folder, returned)
    replace(results, params=shown, inputs=inputs, versions=versions()).save(folder)
    save_code(folder, signature.summary, code_files(root))


def _files_with_options(value: object) -> set[str]:
    files: list[Any] = []
    _map_files(value, files.append)
    with recorder.paused():
        return {os.path.realpath(file) for file in files if isinstance(file, DescribedPath)}


def _check_options_were_taken(described: Mapping[str, set[str]]) -> None:
    """Any other reader would have given the wrong sheet or header without a word."""
    if not any(described.values()):
        return
    trace = recorder.whole_run()
    may_have_read_elsewhere = bool(trace.names("unseen"))
    for name, files in described.items():
        if files.difference(trace.names("options taken")) and not may_have_read_elsewhere:
            raise InputError(
                f"The options of {name} had no effect, since only report.read_table takes them. "
                f"Pass it the very path that {name} holds, not str() of it, or drop the options."
            )


def _results_in(place: Path | dict[str, Path]) -> SavedResults | dict[str, SavedResults]:
    """A roster's are by the names of its rows."""
    if isinstance(place, Path):
        return SavedResults(place)
    return {row: SavedResults(at) for row, at in place.items()}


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
        return without_secrets(as_json(value))
    except (InputError, TypeError):  # a default such as a function or a model
        return getattr(value, "__name__", type(value).__name__)
