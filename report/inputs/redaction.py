"""Addresses as they may be shown: with no user, password, query or header."""

import re
from typing import Any

HIDDEN = "…"
_SCHEME = re.compile(r"(?<![\w+])([\w+]+://)")
_QUERY_MARK = "[?#;]"
_HOST = re.compile(r"(\[[^]]*\]|[^:@]*)(:\d+|:\$\{\w+\})?[.,)\"']*")
# Anything else before the first slash may be the start of a login that holds a slash.
_SURELY_A_HOST = re.compile(r"[\w-]+(\.[\w-]+)+[.,)\"']*|\[[^]]*\](:\d+)?|\$\{\w+\}|")
_WITHOUT_SCHEME = [
    re.compile(r"(?<!\S)(?!mailto:)[^\s:@\[]{2,}:(?!//)\S*(?=@[\w\[/])"),  # ann:password@host
    re.compile(r"(?<=[\w/]\?)[\w%.-]+=.*"),  # host/file?key=value
    re.compile(r"(?i)(?:(?<=password=)|(?<=passwd=)|(?<=pwd=)|(?<=accountkey=)).+"),
    re.compile(r"(?<=\bheaders\.)[\w-]+=.*"),  # as typed on the command line
]


def without_secrets(value: Any) -> Any:
    """A parameter as it may be shown: each address in it, of any scheme, is cut down."""
    if isinstance(value, list | tuple):
        return [without_secrets(item) for item in value]
    if isinstance(value, dict):
        return _table(value)
    if isinstance(value, str):
        return "\n".join(map(_line, value.split("\n")))
    return value


def _table(table: dict[Any, Any]) -> dict[Any, Any]:
    if "headers" in table and not table.keys().isdisjoint(("url", "file")):
        table = table | {"headers": HIDDEN}
    shown: dict[Any, Any] = {}
    for position, (key, item) in enumerate(table.items(), 1):
        name = without_secrets(key) if isinstance(key, str) else key
        shown[f"{name} ({position})" if name in shown else name] = without_secrets(item)
    return shown


def _line(line: str) -> str:
    shown, *addresses = _SCHEME.split(line)
    if (hidden := _hide_without_scheme(shown)) != shown:
        return hidden
    for scheme, rest in zip(addresses[::2], addresses[1::2], strict=True):
        place, is_whole = _place(rest)
        shown += scheme + place
        # Nothing tells where a query ends: it may hold spaces, commas and other addresses.
        if not is_whole:
            break
    return shown


def _hide_without_scheme(text: str) -> str:
    for form in _WITHOUT_SCHEME:
        text = form.sub(HIDDEN, text)
    return text


def _place(rest: str) -> tuple[str, bool]:
    """The host and path in what follows a scheme, and whether nothing was cut from the end."""
    if "@" in rest and not _SURELY_A_HOST.fullmatch(_authority(rest)):
        login, _, rest = rest.rpartition("@")
        if re.search("[?#]", login):  # either the password holds this mark, or the query an @
            return HIDDEN, False
        if "/" in login:
            place, is_whole = _place(rest)
            return f"{HIDDEN}@{place}", is_whole
    if not _HOST.fullmatch(_authority(rest)):
        return HIDDEN, False
    first_word = re.split(r"\s", rest)[0]
    if query := re.search(_QUERY_MARK, first_word):
        return rest[: query.start()], False
    shown = _hide_without_scheme(rest)
    return shown, shown == rest


def _authority(rest: str) -> str:
    return re.split(rf"[/\s]|{_QUERY_MARK}", rest)[0]
