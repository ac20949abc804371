"""An input file as a parameter names it: a path or URL, with any options for reading it."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PosixPath, PurePath, WindowsPath
from typing import TYPE_CHECKING, Any

from report.errors import InputError
from report.inputs.options import Options
from report.inputs.urls import Url, is_url

if TYPE_CHECKING:
    _NativePath = Path
else:  # before Python 3.12, Path itself cannot be subclassed
    _NativePath = WindowsPath if os.name == "nt" else PosixPath

_OPTION_WORD = re.compile(r"([\w-]+|headers\.[\w-]+)=(.*)", re.DOTALL)
_LIST_OPTIONS = ("header", "gaps", "text")


class DescribedPath(_NativePath):
    """A path that carries the user's options to read_table. Paths derived from it have none."""

    options = Options()

    def __reduce__(self) -> tuple[Any, ...]:
        return with_options, (Path(self), self.options)


def with_options(path: Path, options: Options) -> Path:
    if options == Options():
        return Path(path)
    described = DescribedPath(path)
    described.options = options
    return described


def options_of(file: object) -> Options:
    return file.options if isinstance(file, DescribedPath | Url) else Options()


def input_file(value: object) -> Path | Url | None:
    """The file that a name or a table such as { file = "a.csv", header = 3 } stands for, if any."""
    given: dict[str, Any] = dict(value) if isinstance(value, Mapping) else {"file": value}
    file, headers = given.pop("file", None) or given.pop("url", None), given.pop("headers", {})
    if not isinstance(file, str | PurePath):
        return None
    name, options = str(file), Options.parse(given).over(options_of(file))
    if is_url(name):
        return replace(Url.with_headers(name, headers), options=options)
    if headers:
        raise InputError("Only an http(s) URL can have headers. A table's option is header.")
    if not name or "\0" in name or "://" in name:
        return None
    return with_options(Path(os.path.expanduser(name)), options)


def typed_file(words: Sequence[str]) -> Path | Url | None:
    """As `input_file`, for words such as: a.csv header=3 gaps=-999,x"""
    given: dict[str, Any] = {"file": words[0] if words else None}
    for word in words[1:]:
        if not (option := _OPTION_WORD.fullmatch(word)):
            return None
        name, value = option.groups()
        if name.startswith("headers."):
            given.setdefault("headers", {})[name.removeprefix("headers.")] = value
        elif name in _LIST_OPTIONS and value.lower() != "false":
            items = value.removeprefix("[").removesuffix("]").split(",")
            given.setdefault(name, []).extend(item.strip("\"' ") for item in items)
        else:
            given[name.replace("-", "_")] = re.sub(r'^"(.*)"$', r"\1", value)  # cmd.exe keeps them
    return input_file(given)
