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
_READER = re.compile(r"read_\w+|parquet_\w+|\w+_scan|glob|sniff_csv|st_read|query|query_table")
_TABLE_FILE = re.compile(
    r"(?i).*\.(?:[ct]sv|parquet|(?:nd)?jsonl?|xlsx|arrow|avro|db|duckdb)(?:\.gz|\.zst)?"
)
_PARAMETER = re.compile(r"\?\d*|[$:]\w+")
_ASK_THE_TIME = re.compile(r"now|today|current_(?:date|time|timestamp)|get_current_timestamp")
# Statements and functions that lead to files which no statement names.
_OPAQUE_STATEMENTS = {"attach", "import", "load"}
_OPAQUE_WORDS = {"file_search_path", "getenv", "home_directory", "json_execute_serialized_sql"}


def note_sql(library: str, statement: str, parameters: Sequence[object] = ()) -> None:
    tokens = [found[0] for found in _TOKEN.finditer(statement) if found.lastgroup]
    words = [token.lower() for token in tokens]
    bound = [path for value in parameters for path in paths_in(value)]
    neighbours = zip([";", *words], words, [*words[1:], ";"], strict=False)
    for at, (before, word, after) in enumerate(neighbours):
        is_call, opens_statement = after == "(", before == ";"
        if word in _OPAQUE_WORDS or (opens_statement and word in _OPAQUE_STATEMENTS):
            recorder.remark(
                "unseen", f"uses {word.upper()} in {library}, whose reads cannot be seen"
            )
        elif _ASK_THE_TIME.fullmatch(word):
            recorder.read("clock", DAY)
        elif is_call and _READER.fullmatch(word):
            _note_argument(library, word, _first_argument(tokens, at + 2), bound)
        elif before == "to" and "copy" in words:
            recorder.write("made", _unquoted(tokens[at]))
        elif _names_a_file(name := _unquoted(tokens[at]), is_source=before in ("from", "join")):
            note_source(name)
    for name in bound:
        if _names_a_file(name, is_source=False):
            note_source(name)


def _names_a_file(name: str, is_source: bool) -> bool:
    if "\0" in name:
        return False
    return bool(_TABLE_FILE.fullmatch(name)) or (is_source and os.path.isfile(name))


def _first_argument(tokens: list[str], start: int) -> list[str]:
    is_list = tokens[start : start + 1] == ["["] and "]" in tokens[start:]
    end = tokens.index("]", start) if is_list else start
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
