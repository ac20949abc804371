"""The list in an output folder of what labpress wrote there, for which project and for whom."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from report.errors import InputError
from report.project.audience import Audience
from report.tracking.fingerprints import digest

MANIFEST = ".labpress-files"
_FORMAT = 2


@dataclass(frozen=True)
class Manifest:
    """Each file has one digest, or two while it is being replaced.

    Format 1 was a list of names, and so gives no digests and no owner.
    """

    owner: str = ""
    audience: Audience = Audience.AUTHOR
    files: dict[str, list[str]] = field(default_factory=dict)
    secret_folders: frozenset[str] = frozenset()

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for name in self.files:
            folders.setdefault(name.partition("/")[0], []).append(name)
        return folders

    def encode(self) -> bytes:
        """A web server may hand this file out, so it holds only digests of secret folders."""
        aliases = {folder: _alias(folder) for folder in self.secret_folders}
        files = {_renamed(name, aliases): digests for name, digests in self.files.items()}
        content = {"format": _FORMAT, "owner": self.owner, "for": self.audience, "files": files}
        return json.dumps(content, indent=0, sort_keys=True).encode()

    def on_the_way_from(self, old: "Manifest") -> "Manifest":
        """What holds while the folder changes, and lets the next build finish after a kill."""
        files = old.files | self.files
        for name in old.files.keys() & self.files.keys():
            files[name] = old.files[name] and sorted({*old.files[name], *self.files[name]})
        held_more = old.files and old.audience.sees_more_than(self.audience)
        audience = old.audience if held_more else self.audience
        return Manifest(self.owner, audience, files, old.secret_folders | self.secret_folders)


def read_manifest(folder: Path) -> Manifest:
    """An empty one where it is missing or damaged."""
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        content = json.loads((folder / MANIFEST).read_bytes())
        if isinstance(content, list):
            names = list(map(os.fspath, content))
            return Manifest("", _guess_audience(folder, names), {name: [] for name in names})
        if content["format"] > _FORMAT:
            raise InputError(f"{folder} was written by a newer labpress. Upgrade labpress.")
        aliases = {_alias(entry): entry for entry in os.listdir(folder)}
        tops = {name.partition("/")[0] for name in content["files"]}
        return Manifest(
            content["owner"],
            Audience(content["for"]),
            {_renamed(name, aliases): list(digests) for name, digests in content["files"].items()},
            frozenset(aliases[top] for top in tops & aliases.keys()),
        )
    return Manifest()


def _alias(folder: str) -> str:
    return f"#{digest(folder)[:32]}"


def _renamed(name: str, folders: dict[str, str]) -> str:
    """Everywhere in the name, because a PDF is named after its folder."""
    top = name.partition("/")[0]
    return name.replace(top, folders[top]) if top in folders else name


def _guess_audience(folder: Path, names: Iterable[str]) -> Audience:
    """Only a handout has neither values, parameters nor inputs in any of its reports."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        files = [folder / name for name in names if name.endswith("/results.json")]
        results = [json.loads(file.read_bytes()) for file in files]
        if results and not any(r["values"] or r["params"] or r["inputs"] for r in results):
            return Audience.STUDENTS
    return Audience.AUTHOR
