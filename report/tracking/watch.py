"""Hooks that enter in the ledger whatever Python code reads."""

import functools
import os
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from report.tracking.ledger import ledger
from report.tracking.libraries import is_users

_PROCESS = "subprocess.Popen os.system os.exec os.posix_spawn os.spawn os.fork os.forkpty"
_NETWORK = "socket.connect socket.getaddrinfo socket.gethostbyname socket.sendto socket.sendmsg"
_UNKNOWABLE = {
    **dict.fromkeys([*_PROCESS.split(), "_winapi.CreateProcess"], "starts a process"),
    **dict.fromkeys(_NETWORK.split(), "uses the network"),
    "ctypes.dlopen": "loads a compiled library",
}
# These look the machine over, in ways that have no bearing on results.
_SURVEYORS = (
    "ctypes.util",
    "importlib.metadata",
    "joblib.externals.loky.backend.context",
    "matplotlib.font_manager",
    "platform",
    "tempfile",
    "threadpoolctl",
)
# It reads every variable, but they matter only to a step that uses the network.
_PROXY_FINDER = "urllib.request"


def watch() -> None:
    sys.addaudithook(_audit)
    for name in ("stat", "lstat", "access"):
        before(os, name, _on_stat)
    if sys.platform == "win32":
        for name in ("exists", "isfile", "isdir"):  # elsewhere these call os.stat
            before(os.path, name, _on_stat)
    else:
        import _posixsubprocess  # how multiprocessing starts workers, with no audit event

        before(_posixsubprocess, "fork_exec", lambda *_: _on_unknowable("os.fork"))
    before(type(os.environ), "__getitem__", _on_variable)
    before(type(os.environ), "__iter__", _on_environment)


def before(owner: object, name: str, observe: Callable[..., None]) -> None:
    """Show `observe` the arguments of each call to the owner's function of this name."""
    original = getattr(owner, name)

    @functools.wraps(original, updated=())
    def observed(*args: Any, **kwargs: Any) -> Any:
        if not ledger.is_paused:
            with ledger.paused():
                observe(*args, *kwargs.values())
        return original(*args, **kwargs)

    setattr(owner, name, observed)


def as_path(value: object) -> str | None:
    is_path = isinstance(value, str | bytes | os.PathLike)
    return os.fsdecode(value) if is_path else None  # type: ignore[arg-type]


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event not in _WATCHED or ledger.is_paused:
        return
    with ledger.paused():
        if event in _UNKNOWABLE:
            _on_unknowable(event, *args)
        elif (path := as_path("." if args[0] is None else args[0])) is not None:
            _ON_PATH[event](path, *args[1:])


def _callers() -> Iterator[FrameType]:
    """The frames outside this module, from the innermost to the first of the user's own."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals is not globals():
            yield frame
            if is_users(frame.f_code.co_filename):
                return
        frame = frame.f_back


def _called_by(*modules: str) -> bool:
    return any(frame.f_globals.get("__name__") in modules for frame in _callers())


def _is_importing() -> bool:
    return any(frame.f_code.co_filename.startswith("<frozen importlib") for frame in _callers())


def _on_open(path: str, _mode: str | None, flags: int) -> None:
    if flags & (os.O_TRUNC | os.O_EXCL):
        ledger.note_written(path)
    elif not flags & os.O_WRONLY and "__pycache__" not in path and not _called_by(*_SURVEYORS):
        ledger.note_path("file", path, is_input=not path.endswith(".py") and not _is_importing())


def _on_listing(path: str) -> None:
    if not _is_importing() and not _called_by(*_SURVEYORS):
        ledger.note_path("folder", path)


def _on_stat(value: object, *_: object) -> None:
    if (path := as_path(value)) is None or _called_by(*_SURVEYORS):
        return
    ledger.note_path("presence", path)
    names = list(_callers())[-1].f_code.co_names
    if "st_size" in names or "getsize" in names:
        ledger.note_path("size", path)
    if any(name.startswith(("st_mtime", "st_ctime", "getmtime", "getctime")) for name in names):
        ledger.note_path("time", path)


def _on_variable(_environ: object, name: str | bytes) -> None:
    name = os.fsdecode(name)
    if not _called_by(_PROXY_FINDER):
        ledger.note("variable", name.upper() if sys.platform == "win32" else name)


def _on_environment(_environ: object) -> None:
    if not _called_by(_PROXY_FINDER):
        ledger.note("environment")


def _on_unknowable(event: str, *args: object) -> None:
    is_python_itself = event == "ctypes.dlopen" and args[0] in (None, "kernel32")
    if not is_python_itself and not _called_by(*_SURVEYORS):
        ledger.give_up(_UNKNOWABLE[event])


_ON_PATH: dict[str, Callable[..., None]] = {
    "open": _on_open,
    "os.listdir": _on_listing,
    "os.scandir": _on_listing,
    "tempfile.mkdtemp": ledger.note_written,
}
_WATCHED = {*_ON_PATH, *_UNKNOWABLE}
