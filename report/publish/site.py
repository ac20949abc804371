"""Bringing the output folder up to date: no file is ever partial, and only our own are removed."""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from report.cache.store import remove
from report.errors import BuildError, InputError
from report.tracking.fingerprints import file_digest

MANIFEST = ".labpress-files"
_SIGNATURE = b'<meta name="generator" content="labpress">'


@dataclass(frozen=True)
class Source:
    file: Path
    digest: str


def publish(files: Mapping[str, Source], out: Path) -> list[str]:
    """Make `out` hold these files, and return the names of those written or removed."""
    owned = _owned(out, files)
    stale = [name for name, source in files.items() if file_digest(out / name) != source.digest]
    surplus = sorted(owned - files.keys(), key=_order, reverse=True)
    _check_nothing_is_lost(out, stale, owned)
    stage = _stage_for(out)
    remove(stage)
    if not stale and not surplus and _read(out / MANIFEST) == _manifest(files):
        return []
    try:
        # All that can fill the disk is done before the site is touched.
        stage.mkdir(parents=True)
        stale.sort(key=_order)
        for at, name in enumerate(stale):
            shutil.copyfile(files[name].file, stage / str(at))
        (stage / "journal").write_bytes(_manifest([*files, *surplus]))
        (stage / "manifest").write_bytes(_manifest(files))
        for folder in {out, *((out / name).parent for name in stale)}:
            folder.mkdir(parents=True, exist_ok=True)

        (stage / "journal").replace(out / MANIFEST)
        _prune(out, [name for name in surplus if name.endswith(".pdf")], files)
        for at, name in enumerate(stale):
            (stage / str(at)).replace(out / name)
        _prune(out, surplus, files)
        (stage / "manifest").replace(out / MANIFEST)
    except OSError as error:
        raise BuildError(f"Cannot write to {out}: {error.strerror}.") from None
    finally:
        remove(stage)
    return stale + surplus


def _order(name: str) -> tuple[bool, bool, str]:
    """A page comes after the files that it shows, and the index last."""
    return name == "index.html", name.endswith(".html"), name


def _manifest(names: Iterable[str]) -> bytes:
    return json.dumps(sorted(names), indent=0).encode()


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _owned(out: Path, files: Iterable[str]) -> set[str]:
    with suppress(ValueError, TypeError):
        return set(map(os.fspath, json.loads(_read(out / MANIFEST))))
    was_built = (out / MANIFEST).exists() or _SIGNATURE in _read(out / "index.html")
    return set(files) if was_built else set()


def _check_nothing_is_lost(out: Path, names: list[str], owned: set[str]) -> None:
    for name in names:
        target = out / name
        blockers = [folder for folder in target.parents if folder.is_file()]
        if target.is_dir() or (target.exists() and name not in owned):
            blockers.append(target)
        if blockers:
            raise InputError(
                f"{blockers[0]} is in the way, and labpress did not write it. "
                "Move it, or choose another folder with --out."
            )


def _stage_for(out: Path) -> Path:
    """Beside the site if possible. A rename is atomic only within one file system."""
    is_apart = out.is_dir() and (os.path.ismount(out) or not os.access(out.parent, os.W_OK))
    return (out if is_apart else out.parent) / f".{out.name}.labpress-stage"


def _prune(out: Path, names: list[str], kept: Mapping[str, Source]) -> None:
    folded = {name.casefold(): name for name in kept}
    for name in names:
        file = out / name
        twin = folded.get(name.casefold())
        if not file.is_file() or not file.parent.resolve().is_relative_to(out):
            continue
        # Where letter case is ignored, an old name may be the very file of a new one.
        if twin and (out / twin).exists() and file.samefile(out / twin):
            continue
        file.unlink()
        with suppress(OSError):
            os.removedirs(file.parent)  # stops at the manifest, if not before
