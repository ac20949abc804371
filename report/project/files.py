"""A project's files, each of which wins over the bundled file of the same name."""

import os
from pathlib import Path

ENGINE = Path(__file__).resolve().parent.parent
BUNDLED = ENGINE / "bundled" if (ENGINE / "bundled").is_dir() else ENGINE.parent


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
