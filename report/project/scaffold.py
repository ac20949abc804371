"""A new project: a small example, or a copy of a bundled study."""

import os
import re
from pathlib import Path

from report.errors import InputError, nearest
from report.project.files import BUNDLED, WORKFLOW, experiment_names, experiment_sources
from report.project.wheel import own_wheel

_STARTER = BUNDLED / "templates" / "starter"


def create_project(folder: Path, study: str | None) -> None:
    example = {
        file.relative_to(_STARTER).as_posix(): file.read_bytes()
        for file in _STARTER.rglob("*.*")
        if "__pycache__" not in file.parts
    }
    files = _study(study, example["report.toml"]) if study else example
    wheel, content = own_wheel()
    files |= {
        ".gitignore": b"/site/\n/handout/\n/runs/\n.venv/\n",
        "requirements.txt": f"./.github/{wheel}\n".encode(),
        f".github/{wheel}": content,
        WORKFLOW: (BUNDLED / WORKFLOW).read_bytes(),
    }
    for target in (folder / name for name in files):
        needed = [target, *(parent for parent in target.parents if not parent.is_dir())]
        if taken := next(filter(os.path.lexists, needed), None):
            raise InputError(f"{taken} already exists, so nothing was written.")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("xb") as file:
            file.write(content)


def _study(name: str, settings: bytes) -> dict[str, bytes]:
    """The study's code and template, and each bundled file that one of them names."""
    studies = experiment_names(BUNDLED / "experiments")
    if name not in studies:
        raise InputError(f'There is no bundled study "{name}". {nearest(name, studies)}')
    needed = [*experiment_sources(name, BUNDLED), BUNDLED / "templates" / f"{name}.md"]
    text = "".join(file.read_text("utf-8") for file in needed)
    needed += [BUNDLED / "templates" / part for part in re.findall(r'include "(.+?)"', text)]
    for mentioned in re.findall(r"""["'](data/[\w./]*)""", text):
        needed += [
            BUNDLED / "data/README.md",
            BUNDLED / mentioned,
            *(BUNDLED / mentioned).glob("*"),
        ]
    files = {f.relative_to(BUNDLED).as_posix(): f.read_bytes() for f in needed if f.is_file()}
    site = settings.partition(b"[reports.")[0]
    return files | {"report.toml": site + f"[reports.{name}]\n\n[reports.{name}.params]\n".encode()}
