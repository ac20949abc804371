"""The tables of report.toml, read with a check on every key and type."""

import datetime
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from report.errors import InputError, nearest

_KINDS = {
    str: "text in quotes",
    bool: "true or false",
    int: "a number",
    float: "a number",
    list: "a list",
    dict: "a table",
    datetime.date: "a date",
}


@dataclass(frozen=True)
class Section:
    content: dict[str, Any]
    path: tuple[str, ...] = ()

    def refuse(self, problem: str) -> NoReturn:
        place = f", [{'.'.join(self.path)}]" if self.path else ""
        raise InputError(f"report.toml{place}: {problem}")

    def allow(self, keys: Iterable[str]) -> None:
        keys = list(keys)
        for key in self.content:
            if key not in keys:
                self.refuse(f'unknown key "{key}". {nearest(key, keys)}')

    def get(self, key: str, *kinds: type, default: Any = None) -> Any:
        if key not in self.content:
            return default
        if type(self.content[key]) not in kinds:
            self.refuse(f"{key} must be {_KINDS[kinds[0]]}.")
        return self.content[key]

    def texts(self, key: str, default: Iterable[str] = (), what: str = "names") -> tuple[str, ...]:
        """A list of texts, where one alone needs no brackets."""
        texts = self.get(key, list, str, default=tuple(default))
        if not all(isinstance(text, str) for text in texts):
            self.refuse(f"{key} must be a list of {what} in quotes.")
        return (texts,) if isinstance(texts, str) else tuple(texts)

    def section(self, key: str) -> "Section":
        return Section(self.get(key, dict, default={}), (*self.path, key))


def read_sections(path: Path) -> Section:
    if not path.exists():
        return Section({})
    try:
        return Section(tomllib.loads(path.read_text("utf-8-sig")))
    except UnicodeDecodeError:
        raise InputError("report.toml is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"report.toml is not valid TOML: {error}.") from None
