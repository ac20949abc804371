"""Compiled libraries, which open files where Python's audit hook cannot see them."""

import os
import re
import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any
from urllib.parse import unquote, urlsplit

from report.tracking import imports
from report.tracking.ledger import ledger, module_files
from report.tracking.libraries import is_platform, name_and_version, record_of
from report.tracking.watch import as_path, before

# Functions whose first argument may name a file or a folder.
_READERS = {
    "lxml.etree": "parse iterparse",
    "pyarrow": "memory_map input_stream OSFile",
    "pyarrow.csv": "read_csv open_csv",
    "pyarrow.dataset": "dataset parquet_dataset",
    "pyarrow.feather": "read_feather read_table",
    "pyarrow.ipc": "open_file open_stream",
    "pyarrow.json": "read_json open_json",
    "pyarrow.orc": "read_table ORCFile.__init__",
    "pyarrow.parquet.core": "read_table ParquetFile.__init__ ParquetDataset.__init__",
    "python_calamine": "load_workbook CalamineWorkbook.from_path CalamineWorkbook.from_object",
    "scipy.io": "mmread mminfo",
}
# Compiled libraries that open files only through Python or through the functions above.
_UNDERSTOOD = """
    bottleneck brotli charset-normalizer contourpy coverage fonttools kiwisolver lxml lz4
    markupsafe matplotlib numexpr numpy orjson pandas pillow psutil pyarrow pydantic-core
    python-calamine pyyaml regex scikit-learn scipy simplejson sqlalchemy greenlet statsmodels
    tomli ujson wrapt zopfli zstandard
"""
_ARROW_FILE_SYSTEMS = re.compile(r"pyarrow\.fs|from pyarrow import .*\bfs\b")


def watch_native_readers() -> None:
    for module, functions in _READERS.items():
        imports.when_imported(module, partial(_watch, functions.split()))
    imports.when_imported("sqlite3.dbapi2", _watch_sqlite)


def doubt_other_native_code() -> None:
    for file in module_files():
        if not file.endswith((".so", ".pyd")):
            continue
        record = record_of(file)
        name = name_and_version(record)[0] if record else os.path.basename(file).partition(".")[0]
        if name in ("_dbm", "_gdbm") or not (is_platform(file) or name in _UNDERSTOOD.split()):
            ledger.give_up(f"uses the compiled library {name}")
    if any(map(_ARROW_FILE_SYSTEMS.search, imports.sources.values())):
        ledger.give_up("uses pyarrow's own file systems")


def _watch(functions: list[str], module: ModuleType) -> None:
    for dotted in functions:
        holder, _, name = dotted.rpartition(".")
        owner = getattr(module, holder, None) if holder else module
        if hasattr(owner, name):
            before(owner, name, _note_sources)


def _note_sources(*arguments: object) -> None:
    for argument in arguments[:2]:  # the second, after self
        for item in argument if isinstance(argument, list | tuple) else [argument]:
            if (path := as_path(item)) and "://" in path:
                ledger.give_up("uses the network")
            elif path and "\0" not in path:
                ledger.note_tree(os.path.expanduser(path))


def _watch_sqlite(module: ModuleType) -> None:
    connect: Callable[..., Any] = module.connect

    def on_statement(statement: str) -> None:
        if re.match(r"\s*attach\b", statement, re.IGNORECASE):
            ledger.give_up("attaches a second SQLite database")

    def connect_and_trace(*args: Any, **kwargs: Any) -> Any:
        connection = connect(*args, **kwargs)
        connection.set_trace_callback(on_statement)
        return connection

    module.connect = connect_and_trace  # type: ignore[attr-defined]
    sys.modules["sqlite3"].connect = connect_and_trace  # type: ignore[attr-defined]
    sys.addaudithook(_note_database)


def _note_database(event: str, arguments: tuple[object, ...]) -> None:
    if event != "sqlite3.connect":
        return
    path = as_path(arguments[0]) or ""
    if path.startswith("file:"):
        path = unquote(urlsplit(path).path)
    if path not in ("", ":memory:"):
        ledger.note_path("file", path, is_input=True)
        ledger.note_path("journal", f"{os.path.realpath(path)}-wal")
