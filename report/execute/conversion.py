"""From a value in report.toml, or text that someone typed, to a parameter's type."""

import datetime
import math
import os
import tomllib
from collections import abc
from contextlib import suppress
from enum import Enum
from pathlib import Path, PurePath
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from report.inputs.files import input_file, typed_file
from report.inputs.numbers import spell
from report.inputs.urls import is_url
from report.project.model import Typed

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_COLLECTIONS = (list, tuple, set, frozenset, abc.Sequence, abc.Iterable, abc.Collection)
_NAMES = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text",
    Path: "a file or an http(s) URL",
    dict: "a table",
    datetime.date: "a date",
    datetime.datetime: "a date and time",
}


class Mismatch(Exception):
    """The value is not of the type."""


def convert(value: Any, kind: Any) -> Any:
    origin, parts = _parts(kind)
    if origin is Union:
        for part in parts:
            with suppress(Mismatch):
                return convert(value, part)
    elif choices := _choices(origin, parts):
        for written, choice in choices.items():
            with suppress(Mismatch):
                if convert(value, type(written)) == written:
                    return choice
    elif origin in _COLLECTIONS:
        return _collection(value, origin, parts)
    elif origin is Path:
        if file := typed_file(value.words) if isinstance(value, Typed) else input_file(value):
            return file
    elif isinstance(value, Typed):
        is_bare_switch = not value.words and origin in (bool, Any)
        words = ("true",) if is_bare_switch else value.words
        if len(words) == 1:
            return _single(_parse(words[0], origin), origin, parts)
    else:
        return _single(value, origin, parts)
    raise Mismatch


def describe(kind: Any) -> str:
    origin, parts = _parts(kind)
    if origin is Union:
        return " or ".join(describe(part) for part in parts if part is not NoneType)
    if choices := _choices(origin, parts):
        return "one of " + ", ".join(map(repr, choices))
    if origin in _COLLECTIONS:
        return f"a list, each item {describe(parts[0])}" if parts else "a list"
    return _NAMES.get(origin, "any value")


def _parts(kind: Any) -> tuple[Any, tuple[Any, ...]]:
    kind = getattr(kind, "__value__", kind)  # an alias made by the type statement
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):  # text fits anything, so it is tried last
        return Union, tuple(sorted(parts, key=lambda part: part is str))
    return {PurePath: Path, os.PathLike: Path, abc.Mapping: dict}.get(origin, origin), parts


def _choices(origin: Any, parts: tuple[Any, ...]) -> dict[Any, Any]:
    if isinstance(origin, type) and issubclass(origin, Enum):
        return {member.value: member for member in origin}
    return {part: part for part in parts} if origin is Literal else {}


def _collection(value: Any, origin: Any, parts: tuple[Any, ...]) -> Any:
    if isinstance(value, Typed):
        words = value.words
        if len(words) == 1 and not is_url(words[0]):
            words = tuple(words[0].split(";" if ";" in words[0] else ","))
        items: list[Any] = [Typed((word.strip(),)) for word in words if word.strip()]
    elif value is None:
        raise Mismatch
    else:
        items = list(value) if isinstance(value, list | tuple | set | range) else [value]
    has_fixed_length = origin is tuple and parts and parts[-1] is not Ellipsis
    item_kind = parts[0] if parts else Any
    kinds = parts if has_fixed_length else (item_kind,) * len(items)
    if len(kinds) != len(items):
        raise Mismatch
    collect = origin if origin in (tuple, set, frozenset) else list
    return collect(map(convert, items, kinds))


def _parse(word: str, kind: Any) -> Any:
    if kind is str:
        return word
    if kind is bool:
        return _TRUTHS.get(word.lower(), word)
    for read in (int, float) if kind in (int, float) else ():
        with suppress(ValueError):
            return read(word)
    readings = {spelling.read(word) for spelling in spell(word).values()}  # such as 0,3 or 30%
    if kind in (int, float) and len(readings) == 1:
        return readings.pop()
    with suppress(ValueError, RecursionError):
        return tomllib.loads(f"value = {word}")["value"]
    return word


def _single(value: Any, kind: Any, parts: tuple[Any, ...]) -> Any:
    if kind in (int, float):
        return _number(value, kind)
    if kind in (datetime.date, datetime.datetime) and isinstance(value, str):
        with suppress(ValueError):
            return kind.fromisoformat(value)
    if kind is dict and isinstance(value, dict):
        return {key: convert(item, parts[1] if parts else Any) for key, item in value.items()}
    is_checked = kind in _NAMES or kind is NoneType
    if is_checked and not isinstance(value, kind):
        raise Mismatch
    return value


def _number(value: Any, kind: type[int] | type[float]) -> float:
    with suppress(OverflowError):
        is_number = hasattr(value, "real") and not isinstance(value, bool | complex)
        if is_number and not math.isnan(value):
            loses_nothing = kind is float or int(value) == value
            if loses_nothing:
                return kind(value)
    raise Mismatch
