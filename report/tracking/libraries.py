"""Which installed library a file belongs to."""

import os
import re
import site
import sysconfig
from functools import cache
from pathlib import Path

from report.project.files import ENGINE


def _folders(*paths: str | Path) -> tuple[str, ...]:
    return tuple(os.path.join(form(p), "") for p in paths for form in (str, os.path.realpath))


_SITES = _folders(*site.getsitepackages(), site.getusersitepackages())
_PYTHON = _folders(sysconfig.get_path("stdlib"), Path(os.__file__).parent.with_name("DLLs"))
_ENGINE = _folders(ENGINE)
_BUNDLED = _folders(ENGINE / "bundled")


def is_platform(path: str) -> bool:
    """Whether it is part of Python or the engine, on which every step depends anyway."""
    if path.startswith(_ENGINE):
        return not path.startswith(_BUNDLED)
    return path.startswith("<") or (path.startswith(_PYTHON) and not path.startswith(_SITES))


def record_of(path: str) -> str | None:
    """The file that lists, with their hashes, the files of the library that installed this one."""
    for folder in _SITES:
        if path.startswith(folder) and not path.startswith(_BUNDLED):
            top, *rest = path.removeprefix(folder).split(os.sep)
            records = _records(folder).get(top, [])
            if len(records) > 1:  # several libraries share a namespace package
                line = "/".join([top, *rest]) + ","
                records = [record for record in records if line in _text(record)]
            return records[0] if records else None
    return None


@cache
def is_users(path: str) -> bool:
    """Whether it is a file that people edit, as opposed to one that was installed."""
    return not is_platform(path) and not record_of(path)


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
