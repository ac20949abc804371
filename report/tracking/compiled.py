"""Compiled libraries, which can read files where no hook sees it."""

import os
from collections.abc import Callable
from functools import cache

from report.tracking.callers import SURVEYORS, callers, is_called_by, is_users_namespace
from report.tracking.libraries import is_platform, is_users, library_of
from report.tracking.recorder import recorder

# These open files only through Python, or through the functions in readers.py and databases.py.
_UNDERSTOOD = frozenset(
    """
    altair bottleneck brotli cffi chardet charset-normalizer contourpy coverage css-inline cytoolz
    dask distributed duckdb fonttools great-tables greenlet ipython joblib kiwisolver lightgbm
    llvmlite lxml lz4 markupsafe matplotlib msgpack multimark nh3 numba numexpr numpy orjson
    pandas patsy pillow plotly polars polars-runtime-32 polars-runtime-64 polars-runtime-compat
    psutil pyarrow pydantic-core python-calamine pyyaml regex rpds-py scikit-learn scipy seaborn
    simplejson sqlalchemy statsmodels tomli tornado tqdm traitlets ujson vl-convert-python wcwidth
    wrapt xgboost xgboost-cpu xxhash zopfli zstandard
    """.split()
)
_DATABASES_OF_PYTHON = ("_dbm.", "_gdbm.")


@cache
def is_understood(file: str) -> bool:
    return is_platform(file) or (not is_users(file) and library_of(file) in _UNDERSTOOD)


def note_extension(file: str) -> None:
    recorder.read_path("source", file)
    with recorder.paused():
        if os.path.basename(file).startswith(_DATABASES_OF_PYTHON):
            recorder.remark("unseen library", "uses dbm, whose reads cannot be seen")
        elif not is_understood(file):
            _note_unseen(library_of(file))


def on_dlopen(name: object) -> None:
    # ctypes' own modules come first, and then whoever asked.
    frames = (frame for frame in callers() if not is_platform(frame.f_code.co_filename))
    asker = next(frames, None)
    is_asker_unknown = asker and not is_understood(asker.f_code.co_filename)
    if name and is_asker_unknown and not is_called_by(SURVEYORS):
        _note_unseen(os.path.basename(str(name)))


def _note_unseen(library: str) -> None:
    """Names the library that the user's own code called on, which may have called on this one."""
    files = [f.f_code.co_filename for f in callers() if not is_users_namespace(f.f_globals)]
    outermost = next(
        (library_of(file) for file in reversed(files) if not is_platform(file)), library
    )
    through = "" if outermost == library else f" (through {library})"
    recorder.remark("unseen library", f"uses {outermost}{through}, whose reads cannot be seen")


AUDITED: dict[str, Callable[..., None]] = {"ctypes.dlopen": on_dlopen}
