"""Changes to files in several folders, of which all are made or none."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

from report.cache.store import remove
from report.errors import BuildError

Content = Path | bytes
Action = Callable[[], object]


class Transaction:
    """New files are copied to a stage first, so a full disk strikes before anything has changed.

    `commit` then renames them into place, in the order given, and keeps each old file on the
    stage until the end, to put it back if a later change fails.
    """

    def __init__(self) -> None:
        self._changes: list[tuple[Path, Action]] = []
        self._undoing: list[Action] = []
        self._stages: dict[Path, Path] = {}
        self._removed: list[tuple[Path, Path]] = []
        self._slots = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for stage in self._stages.values():
            remove(stage)

    def write(self, folder: Path, name: str, content: Content) -> None:
        try:
            new, old = self._slot(folder), self._slot(folder)
            if isinstance(content, bytes):
                new.write_bytes(content)
            else:
                shutil.copyfile(content, new)
        except OSError as error:
            raise _failure(folder / name, error) from None
        self._changes.append((folder / name, partial(self._replace, folder / name, new, old)))

    def delete(self, folder: Path, name: str) -> None:
        self._changes.append((folder / name, partial(self._put_aside, folder, name)))

    def append(self, file: Path, add: Action) -> None:
        """`add` adds to the end of the file, and makes it if need be."""
        self._changes.append((file, partial(self._append, file, add)))

    def commit(self) -> None:
        try:
            for file, change in self._changes:
                try:
                    change()
                except OSError as error:
                    raise _failure(file, error) from None
        except BaseException:  # Ctrl-C too
            self._undo()
            raise
        for folder, file in self._removed:
            with suppress(OSError):
                for parent in file.relative_to(folder).parents[:-1]:
                    (folder / parent).rmdir()

    # Each change notes its undoing before it acts, since Ctrl-C can come between any two lines.

    def _replace(self, target: Path, new: Path, old: Path) -> None:
        self._make_folder(target.parent)
        if os.path.lexists(target):
            try:
                os.link(target, old, follow_symlinks=False)  # so that readers never miss the file
            except (OSError, NotImplementedError):
                shutil.copy2(target, old, follow_symlinks=False)
            self._undoing.append(partial(old.replace, target))
        else:
            self._undoing.append(target.unlink)
        new.replace(target)

    def _put_aside(self, folder: Path, name: str) -> None:
        old = self._slot(folder)
        self._undoing.append(partial(old.replace, folder / name))
        (folder / name).replace(old)
        self._removed.append((folder, folder / name))

    def _append(self, file: Path, add: Action) -> None:
        self._make_folder(file.parent)
        cut = partial(os.truncate, file, file.stat().st_size) if file.exists() else file.unlink
        self._undoing.append(cut)
        add()

    def _make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make_folder(folder.parent)
            self._undoing.append(folder.rmdir)
            folder.mkdir()

    def _undo(self) -> None:
        while self._undoing:
            # One that fails is of the change that failed. A second Ctrl-C only repeats a step.
            with suppress(KeyboardInterrupt):
                with suppress(OSError):
                    self._undoing[-1]()
                self._undoing.pop()

    def _slot(self, folder: Path) -> Path:
        """An unused name on the folder's stage."""
        if folder not in self._stages:
            self._stages[folder] = stage_for(folder.resolve())
            remove(self._stages[folder])
            self._stages[folder].mkdir(parents=True)
        self._slots += 1
        return self._stages[folder] / str(self._slots)


def stage_for(folder: Path) -> Path:
    """Beside the folder if possible. A rename is atomic only within one file system."""
    is_apart = folder.is_dir() and (
        os.path.ismount(folder) or not os.access(folder.parent, os.W_OK)
    )
    return (folder if is_apart else folder.parent) / f".{folder.name}.labpress-stage"


def _failure(file: Path, error: OSError) -> BuildError:
    # Windows lets nobody replace a file that a viewer or a spreadsheet has open.
    may_be_open = isinstance(error, PermissionError) and file.suffix in (".pdf", ".csv")
    advice = " If it is open in another program, close it." if may_be_open else ""
    return BuildError(
        f"Cannot write {file}: {error.strerror or error}.{advice} Nothing was published."
    )
