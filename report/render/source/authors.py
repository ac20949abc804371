"""Authors in front matter, as Pandoc, Quarto and journals' R Markdown templates write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from report.render.source.passages import Place

_NAME_PARTS = ["literal", "given", "firstname", "othernames", "dropping-particle"]
_NAME_PARTS += ["non-dropping-particle", "family", "lastname", "familyname"]
_PLACES = ("affiliation", "affiliations", "affil", "institute", "institution", "address")
_CONTACTS = {"email": "{}", "url": "{}", "orcid": "ORCID\xa0{}", "note": "{}"}
_IDENTIFIERS = ("id", "ref", "num", "code")
_NOTE = re.compile(r"\^\[([^\[\]]*)\]|\\(?:thanks|footnote)\{([^{}]*)\}")
_LINE_END = re.compile(r"\n|\\\\|<br ?/?>")


@dataclass(frozen=True)
class _Author:
    name: str
    places: list[str]
    contacts: list[str]


def read_authors(
    written: list[Any], shared: list[Any], place: Place
) -> tuple[list[str], list[str]]:
    """The names, and the lines below them. `shared` are affiliations that stand on their own."""
    known = {_identifier(entry): _written_out(entry) for entry in shared if _identifier(entry)}
    authors = [author for entry in written for author in _authors(entry, known, place)]
    if not all(author.name for author in authors):
        raise place.error(
            "Give each author a name, as in "
            "author: [{name: Ada Byron, affiliation: University of London}]."
        )
    taken = {text for author in authors for text in author.places}
    others = [text for text in map(_written_out, shared) if text not in taken]
    return [author.name for author in authors], [*others, *_lines(authors)]


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def _authors(entry: Any, known: dict[str, str], place: Place) -> Iterator[_Author]:
    if not isinstance(entry, dict):
        yield from map(_from_text, re.split(r"\\and\b", _joined(entry, "\n")))
        return
    read = ("name", "id", *_NAME_PARTS, *_PLACES, *_CONTACTS)
    if unread := [key for key in entry if key not in read]:
        place.warn(f"labpress has no use for an author's {', '.join(unread)}.")
    name = entry.get("name", entry)
    if isinstance(name, dict):
        name = [name[part] for part in _NAME_PARTS if part in name]
    typed = _from_text(_joined(name, " "))
    given = [one for key in _PLACES for one in as_list(entry.get(key))]
    places = [text for one in given for text in _places(one, known)]
    contacts = [form.format(_joined(entry[key])) for key, form in _CONTACTS.items() if key in entry]
    yield _Author(typed.name, typed.places + places, contacts)


def _from_text(text: str) -> _Author:
    """A name, with its details on further lines or in notes."""
    notes = ["".join(groups) for groups in _NOTE.findall(text)]
    name, *lines = (line.strip(" |") for line in _LINE_END.split(_NOTE.sub("", text)))
    return _Author(name, as_list(_joined(lines + notes)), [])


def _identifier(entry: Any) -> str:
    keys = _IDENTIFIERS if isinstance(entry, dict) else ()
    return next((_joined(entry[key]) for key in keys if key in entry), "")


def _places(entry: Any, known: dict[str, str]) -> list[str]:
    """One that is written out is added to those `known`, for a later author to refer to."""
    text = _written_out(entry)
    if name := _identifier(entry):
        return [known.setdefault(name, text or name)]
    names = [name.strip() for name in text.split(",")]
    return [known[name] for name in names] if all(name in known for name in names) else [text]


def _written_out(entry: Any) -> str:
    if isinstance(entry, dict):
        entry = [value for key, value in entry.items() if key not in _IDENTIFIERS]
    return _joined(entry)


def _lines(authors: list[_Author]) -> Iterator[str]:
    """What all have in common is said once, and a lone author is not named again."""
    is_common = all(author.places == authors[0].places for author in authors)
    if authors and is_common:
        yield from authors[0].places
    for author in authors:
        details = "; ".join(author.contacts if is_common else author.places + author.contacts)
        if details:
            yield f"{author.name}: {details}" if len(authors) > 1 else details


def _joined(value: Any, separator: str = ", ") -> str:
    if isinstance(value, str):
        parts = [line.strip().rstrip(",") for line in value.split("\n")]
    else:
        parts = [_joined(part) for part in (value.values() if isinstance(value, dict) else value)]
    return separator.join(filter(None, parts))
