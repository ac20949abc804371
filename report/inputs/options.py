"""What a user can say about a table that cannot be guessed from its file."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from report.errors import InputError, nearest
from report.inputs.numbers import MARKS, Mark

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class Options:
    """None leaves the matter to the reader. Rows count from 1, and `header` may list none."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header: tuple[int, ...] | None = None
    first_row: int | None = None
    last_row: int | None = None
    gaps: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    decimal: Mark | None = None
    day_first: bool | None = None

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """From Python's values, TOML's or typed text. Raises InputError for a wrong one."""
        values = {}
        for name, value in given.items():
            if name not in _READERS:
                raise InputError(f'A file has no option "{name}". {nearest(name, _READERS)}')
            read, wanted = _READERS[name]
            try:
                if value is not None:
                    values[name] = read(value)
            except (ValueError, LookupError, TypeError):
                raise InputError(f"The option {name} must be {wanted}, not {value!r}.") from None
        return cls(**values)

    def over(self, other: Self) -> Self:
        """These options, with the other's where these say nothing."""
        mine = {f.name: value for f in fields(self) if (value := getattr(self, f.name)) is not None}
        both: dict[str, Any] = {"gaps": self.gaps + other.gaps, "text": self.text + other.text}
        return replace(other, **mine | both)


def option(name: str, example: object) -> str:
    """An option in a message, spelt so that TOML and the command line both take it."""
    if isinstance(example, tuple) and len(example) == 1:
        example = example[0]
    return f"the option {name}={json.dumps(example, ensure_ascii=False, separators=(',', ':'))}"


def refusal(message: str) -> InputError:
    """The error for a message that names an option, with the places to give one."""
    return InputError(
        f"{message}\nAn option goes to read_table, after the file's name on the command line, "
        'or into report.toml as data = { file = "…", OPTION = … }.'
    )


def _encoding(value: str) -> str:
    "".encode(value)  # fails for an unknown name, and for a codec that is not for text
    return value


def _separator(value: str) -> str:
    separator = _SEPARATOR_NAMES.get(value, value)
    if len(separator) != 1 or separator in '"\r\n\0':
        raise ValueError
    return separator


def _listed(value: Any) -> tuple[str, ...]:
    is_several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(str(item).strip() for item in (value if is_several else [value]))


def _header(value: Any) -> tuple[int, ...]:
    if str(value).lower() == "false":
        return ()
    return tuple(sorted(set(map(_row_number, _listed(value)))))


def _row_number(value: Any) -> int:
    if (number := int(str(value))) < 1:
        raise ValueError
    return number


_READERS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "encoding": (_encoding, 'the name of an encoding, such as "cp1250"'),
    "separator": (_separator, 'one character, "tab" or "space"'),
    "sheet": (str, "a sheet's name"),
    "header": (_header, "a row's number, counted from 1, a list of them, or false for no header"),
    "first_row": (_row_number, "a row's number, counted from 1"),
    "last_row": (_row_number, "a row's number, counted from 1"),
    "gaps": (_listed, "a list of marks"),
    "text": (_listed, "a list of columns"),
    "decimal": (lambda mark: MARKS[MARKS.index(mark)], '"." or ","'),
    "day_first": (lambda it: {"true": True, "false": False}[str(it).lower()], "true or false"),
}
OPTION_NAMES = tuple(_READERS)
