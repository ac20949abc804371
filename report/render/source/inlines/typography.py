"""Dashes, spaces and line ends as LaTeX spells them. Jupyter shows these as they are typed."""

import re

from report.render.source.inlines.cursor import Cursor

_DASHES = {"--": "–", "---": "—"}
# An option such as --force keeps its hyphens, as do i-- and the arrow -->.
_DASH = re.compile(r"(?<![-<])---(?![->])|(?<!\S)--(?!\S)|(?<=[\w.%])--(?=[^\s>;,.)-])")
_SPACES = {"\\ ": "\xa0", "\\,": "\u202f"}
_SPACE = re.compile(r"\\[ ,]")
_LINE_END = re.compile(r"\\\\ *\n")
_TIE = re.compile(r"~(?=[^\s~])")
_TIES_TO_A_WORD = re.compile(r"[^\W\d]\.$")
_TIES_TO_A_NUMBER = re.compile(r"\b[A-Z][a-z]{2,}$")
_NUMBER = re.compile(r"~\(?\d")


def dash(cursor: Cursor) -> bool:
    """1990--95, and a pause---like this"""
    found = cursor.match(_DASH)
    if not found or _is_in_address(cursor):
        return False
    return cursor.take("text", found.end(), _DASHES[found[0]])


def space(cursor: Cursor) -> bool:
    r"""Dr.\ Who, and 5\,km"""
    found = cursor.match(_SPACE)
    return found is not None and cursor.take("text", found.end(), _SPACES[found[0]])


def line_end(cursor: Cursor) -> bool:
    """Two backslashes that end a line"""
    found = cursor.match(_LINE_END)
    return found is not None and cursor.take("hardbreak", found.end())


def tie(cursor: Cursor) -> bool:
    """e.g.~this and Table~2, but not y~x or about~5"""
    found, before = cursor.match(_TIE), cursor.word_before
    if not found or _is_in_address(cursor):
        return False
    is_numbered = _TIES_TO_A_NUMBER.search(before) and cursor.match(_NUMBER)
    is_tie = bool(is_numbered or _TIES_TO_A_WORD.search(before))
    return is_tie and cursor.take("text", found.end(), "\xa0")


def _is_in_address(cursor: Cursor) -> bool:
    return any(sign in cursor.word_before for sign in ("://", "www.", "doi:"))
