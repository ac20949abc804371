"""Who is behind an event: the user's own code, or a library at work for it."""

import sys
from collections.abc import Container, Iterator, Mapping
from types import FrameType, FunctionType
from typing import Any

from report.tracking.libraries import is_users

# These look the machine over, in ways that have no bearing on results.
SURVEYORS = frozenset(
    {
        "ctypes.util",
        "importlib.metadata",
        "inspect:getmodule",
        "inspect:getsourcefile",
        "joblib.externals.loky.backend.context",
        "linecache:checkcache",
        "linecache:updatecache",
        "matplotlib.font_manager:_load_fontmanager",
        "matplotlib.font_manager:findSystemFonts",
        "matplotlib:_get_config_or_cache_dir",
        "platform",
        "tempfile:gettempdir",
        "tempfile:_gettempdir",
        "threadpoolctl",
    }
)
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
HOUSEKEEPERS = SURVEYORS | POOLS
"""Nothing that these do is the user's doing."""


def is_users_namespace(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of one of the user's modules, or of a notebook."""
    if isinstance(file := namespace.get("__file__"), str):
        return is_users(file)
    return namespace.get("__name__") == "__main__"


def is_users_code(value: object) -> bool:
    """Whether it is a function or a class that the user wrote."""
    if isinstance(value, FunctionType) and is_users_namespace(value.__globals__):
        return True  # even if it has taken the name of a library's function that it wraps
    module = sys.modules.get(value.__module__) if isinstance(value, FunctionType | type) else None
    return bool(module and is_users_namespace(vars(module)))


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


def callers() -> Iterator[FrameType]:
    """The frames outside the hooks, from the innermost to the first of the user's own."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if not module_of(frame).startswith("report.tracking."):
            yield frame
            if is_users_namespace(frame.f_globals):
                return
        frame = frame.f_back


def is_called_by(names: Container[str]) -> bool:
    """Whether one of these modules or `module:function`s is at work."""
    return any(
        (module := module_of(frame)) in names or f"{module}:{frame.f_code.co_name}" in names
        for frame in callers()
    )


def is_importing() -> bool:
    return any(frame.f_code.co_filename.startswith("<frozen importlib") for frame in callers())
