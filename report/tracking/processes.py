"""Hooks for other processes: Python's pools are followed, and the rest cannot be."""

import os
import socket
import sys
from collections.abc import Callable
from types import ModuleType

from report.tracking.callers import HOUSEKEEPERS, POOLS, is_called_by
from report.tracking.imports import when_imported
from report.tracking.recorder import recorder
from report.tracking.wrapping import watch_members

_LOCAL_CONNECTIONS = frozenset({"multiprocessing.connection"})


def install() -> None:
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=recorder.forked)
    when_imported("multiprocessing.connection", _watch_connections)


def _watch_connections(module: ModuleType) -> None:
    watch_members(
        module, "_ConnectionBase.send*", lambda *_, **__: recorder.remark("sent work", "")
    )


def _on_process(*_: object) -> None:
    if not is_called_by(HOUSEKEEPERS):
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
