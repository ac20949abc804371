"""A project's files, each of which wins over the bundled file of the same name."""

import os
import re
import unicodedata
from pathlib import Path

ENGINE = Path(__file__).resolve().parent.parent
BUNDLED = ENGINE / "bundled" if (ENGINE / "bundled").is_dir() else ENGINE.parent
WORKFLOW = ".github/workflows/publish.yml"
_LONGEST_NOTEBOOK_NAME = 60


def project_file(name: str, root: Path = Path()) -> Path:
    """The project's file of this name if it has one, or else the bundled one."""
    own = root / name
    return own if own.exists() else BUNDLED / name


def layers(root: Path, folder: str) -> list[Path]:
    """The project's folder of this name, then the bundled one."""
    return list(dict.fromkeys([root / folder, BUNDLED / folder]))


def experiment_names(*folders: Path) -> list[str]:
    """The modules and packages in these folders, without the helpers."""
    found = {
        name.removesuffix(".py")
        for folder in folders
        if folder.is_dir()
        for name in os.listdir(folder)
        if name.endswith(".py") or (folder / name / "__init__.py").is_file()
    }
    return sorted(name for name in found if not name.startswith(("_", ".")))


def notebook_files(folder: Path) -> dict[str, Path]:
    """The notebooks in a folder, without the helpers, by the names that their reports get."""
    files = sorted(folder.glob("[!_.]*.ipynb"))
    return {notebook_name(file): file for file in files}


def notebook_name(file: Path) -> str:
    """Notebooks are often named by a whole sentence. The cut leaves room for a roster's row."""
    return safe_name(file.stem).lstrip("_.-")[:_LONGEST_NOTEBOOK_NAME].rstrip(".-") or "notebook"


def template_of(written: str | None, experiment: str, root: Path) -> str | None:
    """The template that report.toml names, or else the experiment's own if it has one."""
    usual = f"{experiment}.md"
    return written or (usual if project_file(f"templates/{usual}", root).is_file() else None)


def safe_name(text: str) -> str:
    """A file's or a row's name as part of an address: "HW 1 (final)" gives "HW-1-final"."""
    text = unicodedata.normalize("NFC", text)
    is_safe = re.fullmatch(r"[\w.-]+(?<!\.)", text)
    return text if is_safe else re.sub(r"[^\w.]+", "-", text).strip("-.")


def short_name(path: Path, root: Path) -> str:
    """What to call a file in messages and output, which never hold an absolute path."""
    path = Path(os.path.normpath(root / path))
    bases = [base for base in (root, BUNDLED) if path.is_relative_to(base)]
    return path.relative_to(max(bases, key=str)).as_posix() if bases else path.name
