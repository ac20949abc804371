"""The files that a statement of DuckDB's or Polars' SQL can read."""

import os
import re
from collections.abc import Sequence

from report.tracking.clock import DAY
from report.tracking.readers import note_source, paths_in
from report.tracking.recorder import recorder

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?\*/
    |(?P<quoted>'(?:[^']|'')*'|"(?:[^"]|"")*"|\$\$.*?\$\$)
    |(?P<other>[?$:]?\w+(?:\.\w+)*|\S)""",
    re.VERBOSE | re.DOTALL,
)
_READER = re.compile(r"read_\w+|parquet_\w+|\w+_scan|glob|sniff_csv|st_read")
_TABLE_FILE = re.compile(
    r"(?i).*\.(?:[ct]sv|parquet|(?:nd)?jsonl?|xlsx|arrow|avro|db|duckdb)(?:\.gz|\.zst)?"
)
_PARAMETER = re.compile(r"\?\d*|[$:]\w+")
_ASK_THE_TIME = {
    "now",
    "today",
    "current_date",
    "current_time",
    "current_timestamp",
    "get_current_timestamp",
}
# Statements and functions that lead to files which no statement names.
_OPAQUE_STATEMENTS = {"attach", "import", "load"}
_OPAQUE_WORDS = {"file_search_path", "getenv", "home_directory", "json_execute_serialized_sql"}


def note_sql(library: str, statement: str, parameters: Sequence[object] = ()) -> None:
    tokens = [found[0] for found in _TOKEN.finditer(statement) if found.lastgroup]
    words = [token.lower() for token in tokens]
    bound = [path for value in parameters for path in paths_in(value)]
    for at, (before, word, after) in enumerate(
        zip([";", *words], words, [*words[1:], ";"], strict=False)
    ):
        is_call = after == "("
        if (before == ";" and word in _OPAQUE_STATEMENTS) or word in _OPAQUE_WORDS:
            recorder.remark(
                "unseen", f"uses {word.upper()} in {library}, whose reads cannot be seen"
            )
        elif word in _ASK_THE_TIME:
            recorder.read("clock", DAY)
        elif is_call and (_READER.fullmatch(word) or word in ("query", "query_table")):
            _note_argument(library, word, _first_argument(tokens, at + 2), bound)
        elif before == "to" and "copy" in words:
            recorder.write("made", _unquoted(tokens[at]))
        elif _names_a_file(name := _unquoted(tokens[at]), is_source=before in ("from", "join")):
            note_source(name)
    for name in bound:
        if _names_a_file(name, is_source=False):
            note_source(name)


def _names_a_file(name: str, is_source: bool) -> bool:
    return "\0" not in name and bool(
        _TABLE_FILE.fullmatch(name) or (is_source and os.path.isfile(name))
    )


def _first_argument(tokens: list[str], start: int) -> list[str]:
    end = (
        tokens.index("]", start)
        if tokens[start : start + 1] == ["["] and "]" in tokens[start:]
        else start
    )
    while end < len(tokens) and tokens[end] not in (",", ")"):
        end += 1
    return [token for token in tokens[start:end] if token not in ("[", "]", ",")]


def _note_argument(library: str, function: str, tokens: list[str], bound: list[str]) -> None:
    for token in tokens:
        if _PARAMETER.fullmatch(token) and bound:
            names = [name for name in bound if os.path.dirname(name).strip("/") or name.strip("./")]
        elif token.startswith("'") and function != "query":
            names = [_unquoted(token)]
        else:
            recorder.remark("unseen", f"gives {function} in {library} a computed name")
            return
        for name in names:
            note_source(name)


def _unquoted(token: str) -> str:
    if token[0] in "'\"":
        return token[1:-1].replace(2 * token[0], token[0])
    return token.removeprefix("$$").removesuffix("$$")
