"""Which installed library a file belongs to."""

import os
import re
import site
import sys
import sysconfig
from functools import cache
from pathlib import Path

from report.project.files import ENGINE
from report.tracking.fingerprints import digest, file_digest, stamp


def _folders(*paths: str | Path) -> tuple[str, ...]:
    forms = (os.path.normcase(form(p)) for p in paths for form in (str, os.path.realpath))
    return tuple(dict.fromkeys(os.path.join(form, "") for form in forms))


# Windows lists the prefix itself too, which holds all of Python and often the project.
_SITES = _folders(
    *(folder for folder in site.getsitepackages() if folder.endswith("-packages")),
    site.getusersitepackages(),
)
_PYTHON = _folders(sysconfig.get_path("stdlib"), Path(os.__file__).parent.with_name("DLLs"))
_ENGINE = _folders(ENGINE)
_BUNDLED = _folders(ENGINE / "bundled")


def is_platform(path: str) -> bool:
    """Whether it is part of Python or the engine, on which every step depends anyway."""
    path = os.path.normcase(path)
    if path.startswith(_ENGINE):
        return not path.startswith(_BUNDLED)
    return path.startswith("<") or (path.startswith(_PYTHON) and not path.startswith(_SITES))


def record_of(path: str) -> str | None:
    """The file that lists, with their hashes, the files of the library that installed this one."""
    folded = os.path.normcase(path)
    for folder in _SITES:
        if folded.startswith(folder) and not folded.startswith(_BUNDLED):
            top, *rest = path[len(folder) :].split(os.sep)
            records = _records(folder).get(top, [])
            if len(records) > 1:  # several libraries share a namespace package
                line = "/".join([top, *rest]) + ","
                records = [record for record in records if line in _text(record)]
            return records[0] if records else None
    return None


@cache
def is_users(path: str) -> bool:
    """Whether it is a file that people edit, as opposed to one that was installed."""
    folded = os.path.normcase(path)
    return folded.startswith(_BUNDLED) or not (is_platform(path) or folded.startswith(_SITES))


@cache
def library_of(path: str) -> str:
    """The name under which a file's library is installed."""
    if record := record_of(path):
        return name_and_version(record)[0]
    folded = os.path.normcase(path)
    inside = [path[len(folder) :] for folder in _SITES if folded.startswith(folder)]
    return re.split(r"[./\\]", inside[0] if inside else os.path.basename(path))[0].lower()


def engine_fingerprint(root: Path) -> str:
    """Of labpress, Python and the project's place."""
    files = []
    for folder, folders, names in os.walk(ENGINE):
        folders[:] = sorted(set(folders) - {"__pycache__", "bundled"})
        files += [os.path.join(folder, name) for name in sorted(names)]
    python = [sys.version, sys.prefix, os.environ.get("PYTHONPATH")]
    return digest(repr([root, python, *map(file_digest, files)]))


def installation_stamp() -> list[str]:
    """Differs after a library has been installed, upgraded or removed."""
    return [stamp(folder) for folder in _SITES]


def name_and_version(record: str) -> tuple[str, str]:
    name, _, version = Path(record).parent.stem.partition("-")
    return name.lower().replace("_", "-"), version


@cache
def _text(record: str) -> str:
    return Path(record).read_text("utf-8", errors="replace")


@cache
def _records(folder: str) -> dict[str, list[str]]:
    records: dict[str, list[str]] = {}
    for record in map(str, Path(folder).glob("*.dist-info/RECORD")):
        for top in set(re.findall(r"\n([^/,\n]+)", "\n" + _text(record))):
            records.setdefault(top, []).append(record)
    return records
