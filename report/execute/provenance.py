"""What a run's results were made from: its input files, its libraries and its code."""

import sys
from importlib.machinery import PathFinder
from pathlib import Path

from report import __version__
from report.inputs.urls import Url
from report.project.files import short_name
from report.project.imports import all_imports
from report.tracking.libraries import name_and_version, record_of
from report.tracking.recorder import recorder

_DIGITS_TO_TELL_APART = 8


def input_files(root: Path, downloads: dict[str, Path]) -> dict[str, str]:
    """The SHA-256 of each file of data that has been read, by its name or address."""
    addresses = {str(path): str(Url(written)) for written, path in downloads.items()}
    found = {
        (addresses.get(event.name) or short_name(Path(event.name), root), event.state)
        for event in recorder.whole_run().events
        if event.kind == "file" and event.state
        if event.name in addresses or ".labpress" not in Path(event.name).parts
    }
    inputs: dict[str, str] = {}
    for name, digest in sorted(found):
        inputs[f"{name} ({digest[:_DIGITS_TO_TELL_APART]})" if name in inputs else name] = digest
    return inputs


def versions() -> dict[str, str]:
    """Python, labpress and the libraries that the user's own code imports."""
    found = {"python": sys.version.split()[0], "labpress": __version__}
    wanted = {i.package for source in recorder.sources.values() for i in all_imports(source)}
    for package in sorted(filter(None, wanted)):
        with recorder.paused():  # whether or not this run got as far as importing it
            spec = PathFinder.find_spec(package)
        if spec and (record := record_of(spec.origin or "")):
            recorder.read("library", record)
            found.update([name_and_version(record)])
    return found


def code_files(root: Path) -> dict[str, str]:
    return {short_name(Path(file), root): text for file, text in recorder.sources.items()}
