"""Hooks for the files and folders that Python code opens, lists, inspects and writes."""

import os
import sys
from collections.abc import Callable
from types import FrameType

from report.tracking.callers import (
    HOUSEKEEPERS,
    SURVEYORS,
    callers,
    is_called_by,
    is_importing,
    is_users_namespace,
    module_of,
)
from report.tracking.compiled import is_understood
from report.tracking.libraries import record_of
from report.tracking.recorder import absolute, is_ignored, recorder
from report.tracking.wrapping import watch

# These call stat or scandir, and pass on only names and kinds. Any other caller may use the times.
_ASK_FOR_KINDS = frozenset(
    """
    exists lexists isfile islink ismount realpath _joinrealpath samefile is_file
    is_symlink is_fifo is_socket resolve makedirs mkdir walk _walk glob rglob iterdir _iterdir
    _scandir scandir _select_from _iterate_directories select_wildcard select_recursive_step
    copymode _samefile _stat
    """.split()
)
_ASK_FOR_FOLDERS = frozenset({"isdir", "is_dir"})
_PATH_MODULES = ("genericpath", "glob", "ntpath", "os", "pathlib", "posixpath", "shutil")
# rmtree names files relative to open folders, so it has a hook of its own.
_PASSED_OVER = HOUSEKEEPERS | {"shutil:rmtree"}
_OPEN_WHAT_THEY_PROBE = frozenset({"shutil:copyfile"})
# Callers look a function up in these sets, so its watched form must be in them too.
_ABILITIES = (
    os.supports_dir_fd,
    os.supports_effective_ids,
    os.supports_fd,
    os.supports_follow_symlinks,
)
_CODE_AND_STYLE = (".py", ".mplstyle")


def install() -> None:
    watchers = {"stat": _on_stat, "lstat": _on_stat, "access": _on_probe, "readlink": _on_probe}
    for name, observe in watchers.items():
        original = getattr(os, name)
        watch(os, name, observe)
        for able in _ABILITIES:
            if original in able:
                able.add(getattr(os, name))
    if sys.platform == "win32":  # elsewhere these call os.stat
        for name in ("exists", "lexists", "isfile", "isdir", "islink"):
            watch(os.path, name, _on_probe)


def as_path(value: object) -> str | None:
    is_path = isinstance(value, str | bytes | os.PathLike)
    return os.fsdecode(value) if is_path else None  # type: ignore[arg-type]


def _relevant(value: object) -> str | None:
    """The path, unless it is Python's own, a library's, or touched only for housekeeping."""
    if not (path := as_path(value)) or is_ignored(name := absolute(path)):
        return None
    if record := record_of(name):
        if recorder.trace.wants("library", record) and not is_called_by(SURVEYORS):
            recorder.read("library", record)
        return None
    return None if is_called_by(_PASSED_OVER) else name


def _is_about_paths(frame: FrameType) -> bool:
    return module_of(frame).partition(".")[0] in _PATH_MODULES


def _is_asked_by(functions: frozenset[str]) -> bool:
    frame = next(callers())
    if _is_about_paths(frame) and frame.f_code.co_name in ("stat", "lstat") and frame.f_back:
        frame = frame.f_back  # Path.stat only passes the question on
    return _is_about_paths(frame) and frame.f_code.co_name in functions


def _asks_for_size() -> bool:
    """labpress and the libraries that it knows do nothing that depends on a file's times."""
    if not (asker := next((frame for frame in callers() if not _is_about_paths(frame)), None)):
        return False
    is_standard = module_of(asker).partition(".")[0] in sys.stdlib_module_names
    return (
        not is_standard
        and not is_users_namespace(asker.f_globals)
        and is_understood(asker.f_code.co_filename)
    )


def _on_stat(path: object = None, *_: object, **__: object) -> None:
    if not (name := _relevant(path)) or is_called_by(_OPEN_WHAT_THEY_PROBE):
        return
    if _is_asked_by(_ASK_FOR_FOLDERS):
        recorder.read("is folder", name)
    elif _is_asked_by(_ASK_FOR_KINDS):
        recorder.read("presence", name)
    else:
        recorder.read("size" if _asks_for_size() else "status", name)


def _on_probe(path: object = None, *_: object, **__: object) -> None:
    if name := _relevant(path):
        recorder.read("presence", name)


def _on_open(path: object, _mode: str | None, flags: int) -> None:
    if not (name := _relevant(path)):
        return
    if flags & os.O_WRONLY and is_called_by({"logging:_open"}):
        recorder.remark("logged to", name)
    if flags & os.O_EXCL:
        recorder.read("presence", name)
        if not os.path.lexists(name):
            recorder.write("made", name)
    elif flags & os.O_TRUNC:
        recorder.write("made", name)
    else:
        if not flags & os.O_WRONLY:
            is_source = name.endswith(_CODE_AND_STYLE) or is_importing()
            recorder.read_path("source" if is_source else "file", name)
        if flags & (os.O_WRONLY | os.O_RDWR):
            recorder.write("changed", name)


def _on_listdir(path: object) -> None:
    _on_listing(path, has_status=False)


def _on_scandir(path: object) -> None:
    _on_listing(path, has_status=not _is_asked_by(_ASK_FOR_KINDS))


def _on_listing(path: object, has_status: bool) -> None:
    if isinstance(path, int) and not is_called_by(_PASSED_OVER):
        recorder.remark("unseen", "lists a folder by its descriptor")
    elif not is_importing() and (name := _relevant("." if path is None else path)):
        recorder.read("entries" if has_status else "folder", name)


def _on_change(path: object, *_: object) -> None:
    if name := _relevant(path):
        recorder.write("changed", name)


def _on_remove_tree(path: object, relative_to: int | None = None) -> None:
    if (name := as_path(path)) and not is_called_by(HOUSEKEEPERS):
        if relative_to is None:
            recorder.write("removed folder", name)
        for folder, _folders, files in os.walk(name):
            for file in files:
                recorder.write("changed", os.path.join(folder, file))


def _on_rename(source: object, target: object, *_: object) -> None:
    if not (old := _relevant(source)) or not (new := _relevant(target)):
        return
    recorder.read_tree(old)
    inner = [os.path.join(folder, file) for folder, _, files in os.walk(old) for file in files]
    for file in inner or [old]:
        recorder.write("changed", file)
        recorder.write("made", new + file.removeprefix(old))


def _on_link(_source: object, target: object, *_: object) -> None:
    _on_change(target)


def _on_mkdir(path: object, *_: object) -> None:
    if name := _relevant(path):
        recorder.write("made folder", name)


def _on_temporary(path: object) -> None:
    if name := as_path(path):
        recorder.write("scratch", name)


def _on_options(path: os.PathLike[str]) -> None:
    recorder.remark("options taken", os.path.realpath(path))


AUDITED: dict[str, Callable[..., None]] = {
    "open": _on_open,
    "os.link": _on_link,
    "os.listdir": _on_listdir,
    "os.mkdir": _on_mkdir,
    "os.remove": _on_change,
    "os.rename": _on_rename,
    "os.scandir": _on_scandir,
    "os.symlink": _on_link,
    "os.truncate": _on_change,
    "report.options": _on_options,
    "shutil.rmtree": _on_remove_tree,
    "tempfile.mkdtemp": _on_temporary,
    "tempfile.mkstemp": _on_temporary,
}
