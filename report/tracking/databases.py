"""Hooks for SQLite, DuckDB and the SQL of Polars."""

import functools
import os
import re
from collections.abc import Callable
from types import ModuleType
from typing import Any
from urllib.parse import unquote, urlsplit

from report.tracking.clock import DAY
from report.tracking.files import as_path
from report.tracking.imports import when_imported
from report.tracking.readers import reads, writes
from report.tracking.recorder import recorder
from report.tracking.sql import note_sql
from report.tracking.wrapping import Builtin, Observer, watch_in_callers_scope, watch_members

_SQLITE_DATES = ("current_", "date", "julianday", "strftime", "time", "unixepoch")
_DUCKDB_PATH_KEYWORDS = ("file_", "path", "param")
_CHANGES_A_DATABASE = re.compile(r"(?im)(?:^|;)\s*(?:attach|create|import|set|use)\b")
_STORED_SQL = """
    select sql from duckdb_views() where not internal
    union all select macro_definition from duckdb_functions() where not internal
"""
_SHARED = {
    "view from_df from_arrow register create_function cursor default_connection": "used",
    "register create_function cursor default_connection": "changed",
    "DuckDBPyRelation.create* DuckDBPyRelation.to_table DuckDBPyRelation.to_view": "changed",
}


def install() -> None:
    when_imported("sqlite3.dbapi2", _watch_sqlite)
    when_imported("duckdb", _watch_duckdb)
    when_imported("polars", lambda module: watch_members(module, "SQLContext.execute", _on_polars))


def _after_connect(module: ModuleType, act: Callable[[Any], None]) -> None:
    connect = module.connect

    @functools.wraps(connect)
    def observed(*args: Any, **kwargs: Any) -> Any:
        connection = connect(*args, **kwargs)
        act(connection)
        return connection

    module.connect = Builtin(observed, module.__name__)  # type: ignore[attr-defined]


def _watch_sqlite(module: ModuleType) -> None:
    def authorise(action: int, first: str | None, second: str | None, *_: object) -> int:
        if action == module.SQLITE_ATTACH and first is None:
            recorder.remark("unseen", "attaches an SQLite database by a computed name")
        elif action == module.SQLITE_ATTACH:
            _on_sqlite_file(first)
        elif action == module.SQLITE_FUNCTION and str(second).startswith(_SQLITE_DATES):
            recorder.read("clock", DAY)  # any of them may be given 'now'
        return int(module.SQLITE_OK)

    _after_connect(module, lambda connection: connection.set_authorizer(authorise))


def _on_sqlite_file(database: object) -> None:
    path = as_path(database) or ""
    if path.startswith("file:"):
        path = unquote(urlsplit(path).path)
    if path not in ("", ":memory:"):
        with recorder.paused():
            recorder.read_path("file", path)
            recorder.read_path("log", f"{os.path.realpath(path)}-wal")


def _watch_duckdb(module: ModuleType) -> None:
    execute = module.DuckDBPyConnection.execute

    def note_database(connection: Any) -> None:
        """Its views and macros may read files that no statement of the user's names."""
        with connection.cursor() as cursor:
            files = execute(cursor, "select path from duckdb_databases() where path is not null")
            for (path,) in files.fetchall():
                recorder.read_path("file", path)
                recorder.read_path("log", f"{path}.wal")
                for (statement,) in execute(cursor, _STORED_SQL).fetchall():
                    note_sql("duckdb", statement or "")

    _after_connect(module, note_database)
    watched: dict[str, Observer] = {
        "execute executemany sql query from_query query_df table": _on_duckdb,
        "sql_expr SQLExpression filter project select aggregate join order": _on_duckdb,
        "read_* from_csv_auto from_parquet table_function": _on_duckdb_reader,
        "write_csv write_parquet to_csv to_parquet": writes,
    }
    for owner in ("", "DuckDBPyConnection.", "DuckDBPyRelation."):
        for names, observe in watched.items():
            patterns = " ".join(owner + name for name in names.split())
            observe = observe if owner else functools.partial(_on_shared, observe)
            watch_members(module, patterns, observe, watch_in_callers_scope)
    for patterns, what in _SHARED.items():
        watch_members(module, patterns, functools.partial(_note_shared, what))


def _on_shared(observe: Observer, *args: object, **kwargs: object) -> None:
    """DuckDB's own functions all work on one database in memory, which outlives a cached call."""
    _note_shared("used")
    texts = (value for value in (*args, *kwargs.values()) if isinstance(value, str))
    if any(map(_CHANGES_A_DATABASE.search, texts)):
        _note_shared("changed")
    observe(*args, **kwargs)


def _note_shared(what: str, *_: object, **__: object) -> None:
    recorder.remark("shared database", what)


def _on_duckdb(*args: object, **kwargs: object) -> None:
    statements: list[str] = []
    parameters: list[object] = []
    for value in (*args, *kwargs.values()):
        if type(value).__name__ == "Statement":
            value = getattr(value, "query", value)
        if isinstance(value, str):
            statements.append(value)
        elif isinstance(value, dict | list | tuple):
            parameters += value.values() if isinstance(value, dict) else value
    for statement in statements:
        note_sql("duckdb", statement, parameters)


def _on_duckdb_reader(*args: object, **kwargs: object) -> None:
    named = (value for name, value in kwargs.items() if name.startswith(_DUCKDB_PATH_KEYWORDS))
    for value in (*args, *named):
        reads(value)


def _on_polars(_context: object, query: str = "", **_: object) -> None:
    note_sql("polars", query)


AUDITED: dict[str, Callable[..., None]] = {"sqlite3.connect": _on_sqlite_file}
