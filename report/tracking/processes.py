"""Hooks for other processes: Python's pools are followed, and the rest cannot be."""

import os
import socket
import sys
from collections.abc import Callable

from report.tracking.callers import SURVEYORS, is_called_by
from report.tracking.recorder import recorder

# These start workers and keep house for them. The workers keep journals of their own.
POOLS = frozenset(
    {
        *(f"multiprocessing.{name}" for name in ("forkserver", "heap", "resource_tracker")),
        *(f"multiprocessing.popen_{name}" for name in ("forkserver", "spawn_posix", "spawn_win32")),
        "multiprocessing.util:get_temp_dir",
        *(f"joblib.externals.loky.backend.popen_loky_{name}" for name in ("posix", "win32")),
        "joblib.externals.loky.backend.resource_tracker",
        "joblib.externals.loky.backend.utils",
        "joblib._memmapping_reducer",
        "joblib.numpy_pickle:load_temporary_memmap",
    }
)
_NOT_THE_USERS_DOING = SURVEYORS | POOLS
_LOCAL_CONNECTIONS = frozenset({"multiprocessing.connection"})


def install() -> None:
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=recorder.forked)


def _on_process(*_: object) -> None:
    if not is_called_by(_NOT_THE_USERS_DOING):
        recorder.remark("unseen", "starts a process")


def _on_network(*_: object) -> None:
    recorder.remark("unseen", "uses the network")


def _on_connect(connection: socket.socket, _address: object) -> None:
    is_on_this_machine = connection.family.name == "AF_UNIX"
    if not (is_on_this_machine and is_called_by(_LOCAL_CONNECTIONS | POOLS)):
        _on_network()


AUDITED: dict[str, Callable[..., None]] = {
    "_winapi.CreateProcess": _on_process,
    "os.exec": _on_process,
    "os.posix_spawn": _on_process,
    "os.spawn": _on_process,
    "os.system": _on_process,
    "subprocess.Popen": _on_process,
    "socket.connect": _on_connect,
    "socket.getaddrinfo": _on_network,
    "socket.gethostbyname": _on_network,
    "socket.sendto": _on_network,
}
