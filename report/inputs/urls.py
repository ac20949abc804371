"""An input file on a web server: what the user wrote, what is sent, and the local copy."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote

from report.errors import InputError
from report.inputs.options import Options
from report.inputs.redaction import without_secrets

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL_CHARACTER = re.compile(r"[\0-\x08\n-\x1f]")
MAX_NAME_LENGTH = 100


@dataclass(frozen=True, repr=False)
class Url:
    """An address as the user wrote it, then a line for each header. Any ${NAME} is in place."""

    written: str
    options: Options = field(default_factory=Options)

    @classmethod
    def with_headers(cls, address: str, headers: object) -> Self:
        url = cls(address.strip())
        if _CONTROL_CHARACTER.search(url.written):
            raise InputError(f"{url} is not a valid address: it holds a line break.")
        if not isinstance(headers, Mapping) or not all(map(_is_header, headers.items())):
            example = '{ Authorization = "Bearer ${TOKEN}" }'
            raise InputError(f"The headers of {url} must be lines of text by name, as {example}.")
        return cls("\n".join([url.written, *(f"{name}: {text}" for name, text in headers.items())]))

    def __repr__(self) -> str:
        """The address without user, password, query or headers."""
        return str(without_secrets(self._address))

    @property
    def _address(self) -> str:
        return self.written.partition("\n")[0]

    @property
    def file_name(self) -> str:
        path = re.split("[?#;]", self._address)[0].partition("://")[2]
        last = path.rpartition("/")[2] if "/" in path else ""
        return re.sub(r"[^\w.-]", "_", unquote(last)).lstrip(".")[-MAX_NAME_LENGTH:] or "download"

    def address_to_send(self) -> str:
        def encoded(found: re.Match[str]) -> str:
            secret = self._variable(found)
            before, after = self._address[: found.start()], self._address[found.end() :]
            is_credential = before.count("/") == 2 and "@" in after.partition("/")[0]
            if before.endswith(("?", "&")):  # a whole query, such as a signature
                return quote(secret, safe="=&%+")
            return quote(secret, safe="" if is_credential or "?" in before else "/:%@")

        return _VARIABLE.sub(encoded, self._address)

    def headers_to_send(self) -> dict[str, str]:
        headers = {}
        for line in self.written.split("\n")[1:]:
            name, _, text = line.partition(":")
            headers[name.title()] = _VARIABLE.sub(self._variable, text).strip()
            if _CONTROL_CHARACTER.search(headers[name.title()]):
                raise InputError(f"A variable in the header {name} of {self} holds a line break.")
        return headers

    def _variable(self, found: re.Match[str]) -> str:
        if not (secret := os.environ.get(found[1], "").strip()):
            raise InputError(f"{self} needs the environment variable {found[1]}.")
        return secret


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def fetch(url: Url, downloads: Path) -> Path:
    """A local copy that the server has just confirmed or sent. An old copy is never a fallback."""
    from report.inputs.web.downloads import refresh

    folder = downloads / hashlib.sha256(url.written.encode()).hexdigest()[:16]
    copy = folder / "file" / url.file_name
    copy.parent.mkdir(parents=True, exist_ok=True)
    refresh(url, copy, scratch=folder)
    return copy


def _is_header(header: tuple[object, object]) -> bool:
    name, text = header
    is_line = isinstance(text, str | int) and not _CONTROL_CHARACTER.search(str(text))
    return is_line and _HEADER_NAME.fullmatch(str(name)) is not None
