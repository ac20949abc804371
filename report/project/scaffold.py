"""A new project: a small example, or a copy of a bundled study."""

import os
import re
import sys
from pathlib import Path

from report.errors import InputError, nearest
from report.project.files import BUNDLED, WORKFLOW, experiment_names
from report.project.imports import own_files
from report.project.includes import with_includes
from report.project.pins import installed_extras, pinned_versions
from report.project.wheel import own_wheel

_STARTER = BUNDLED / "templates" / "starter"
_REQUIREMENTS = """\
# What the workflow installs. Add each library that your experiments import, as name==version.
-c constraints.txt
"""
_CONSTRAINTS = "# The versions that this project was made with, so that every build uses the same."


def create_project(folder: Path, study: str | None) -> None:
    example = {
        file.relative_to(_STARTER).as_posix(): file.read_bytes()
        for file in _STARTER.rglob("*.*")
        if "__pycache__" not in file.parts
    }
    files = _study(study, example["report.toml"]) if study else example
    wheel, content = own_wheel()
    files |= {
        ".gitignore": b"/site/\n/public/\n/handout/\n/runs/\n.venv/\n",
        "requirements.txt": f"{_REQUIREMENTS}./.github/{wheel}{_extras()}\n".encode(),
        "constraints.txt": "\n".join([_CONSTRAINTS, *pinned_versions(), ""]).encode(),
        f".github/{wheel}": content,
        WORKFLOW: _workflow(),
    }
    for target in (folder / name for name in files):
        needed = [target, *(parent for parent in target.parents if not parent.is_dir())]
        if taken := next(filter(os.path.lexists, needed), None):
            raise InputError(f"{taken} already exists, so nothing was written.")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("xb") as file:
            file.write(content)


def _extras() -> str:
    extras = installed_extras()
    return f"[{','.join(extras)}]" if extras else ""


def _workflow() -> bytes:
    """With this version of Python, for which the pinned libraries are known to exist."""
    python = f'python-version: "{sys.version_info.major}.{sys.version_info.minor}"'
    return re.sub(rb'python-version: ".*"', python.encode(), (BUNDLED / WORKFLOW).read_bytes())


def _study(name: str, settings: bytes) -> dict[str, bytes]:
    """The study's code and template, and each bundled file that one of them names."""
    studies = experiment_names(BUNDLED / "experiments")
    if name not in studies:
        raise InputError(f'There is no bundled study "{name}". {nearest(name, studies)}')
    needed = [*own_files(name, BUNDLED), *dict(with_includes(f"{name}.md", BUNDLED))]
    text = "".join(file.read_text("utf-8") for file in needed)
    needed += (BUNDLED / "templates").glob("*.bib")
    for mentioned in re.findall(r"""["'](data/[\w./]*)""", text):
        needed += [
            BUNDLED / "data/README.md",
            *(BUNDLED / "data/licenses").iterdir(),
            BUNDLED / mentioned,
            *(BUNDLED / mentioned).glob("*"),
        ]
    files = {f.relative_to(BUNDLED).as_posix(): f.read_bytes() for f in needed if f.is_file()}
    site = settings.partition(b"[reports.")[0]
    return files | {"report.toml": site + f"[reports.{name}]\n\n[reports.{name}.params]\n".encode()}
