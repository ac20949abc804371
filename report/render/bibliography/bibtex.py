"""A .bib file, in BibTeX's or BibLaTeX's words, as the records that citation styles work on."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pybtex.bibtex.utils import split_name_list
from pybtex.database import Person
from pybtex.database.input.bibtex import LowLevelParser
from pybtex.exceptions import PybtexError

from report.errors import InputError
from report.render.source.passages import Place
from report.results import Json

_TYPES = {
    "article-journal": "article periodical",
    "book": "book mvbook booklet collection proceedings manual reference",
    "chapter": "inbook incollection inreference bookinbook",
    "paper-conference": "inproceedings conference",
    "thesis": "thesis phdthesis mastersthesis",
    "report": "report techreport",
    "webpage": "online electronic www",
    "manuscript": "unpublished",
    "dataset": "dataset",
    "software": "software",
    "patent": "patent",
}
_TYPE_OF = {name: kind for kind, names in _TYPES.items() for name in names.split()}
_GENRES = {
    "phdthesis": "PhD thesis",
    "mastersthesis": "Master’s thesis",
    "mathesis": "Master’s thesis",
}
# Each variable of a style, and the fields that may hold it.
_VARIABLES = {
    "title": "title",
    "container-title": "journaltitle journal booktitle",
    "collection-title": "series",
    "publisher": "publisher school institution organization howpublished",
    "publisher-place": "location address",
    "volume": "volume",
    "edition": "edition",
    "version": "version",
    "genre": "type",
    "note": "note",
    "ISBN": "isbn",
}
_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}
_ADDRESS = re.compile(r"https?://[^\s{}]+")
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*%.*")


@dataclass(frozen=True)
class Entry:
    key: str
    kind: str
    fields: dict[str, str]
    place: Place


class _Strings(dict[str, str]):
    """A word that no @string defines, such as a month, stands for itself."""

    def __getitem__(self, name: str) -> str:
        return self.get(name.lower(), name)

    def __setitem__(self, name: str, text: str) -> None:
        super().__setitem__(name.lower(), text)


def read_entries(file: Path, name: str) -> Iterator[Entry]:
    try:
        text = _COMMENT_LINE.sub("", file.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    parser = LowLevelParser(text, macros=_Strings())
    line, counted_to = 1, 0
    try:
        for kind, content in parser:
            line += text.count("\n", counted_to, counted_to := parser.command_start)
            if kind.lower() not in ("string", "preamble"):
                key, fields = content
                texts = {field.lower(): " ".join("".join(parts).split()) for field, parts in fields}
                filled = {field: text for field, text in texts.items() if text}
                yield Entry(key, kind.lower(), filled, Place(name, line))
    except PybtexError as error:
        raise Place(name, parser.lineno).error(
            f"This is not valid BibTeX: {error.args[0]}."
        ) from None


def as_record(entry: Entry, parent: Entry | None = None) -> Json:
    """In CSL's JSON. An entry inherits from the `parent` that its crossref names."""
    inherited = {"booktitle": parent.fields.get("title", "")} | parent.fields if parent else {}
    fields = inherited | entry.fields
    if found := _ADDRESS.search(fields.get("howpublished", "")):
        fields = {"url": found[0]} | fields | {"howpublished": ""}
    record: Json = {
        variable: _plain(next(filter(None, map(fields.get, names.split())), ""))
        for variable, names in _VARIABLES.items()
    }
    kind = _TYPE_OF.get(entry.kind, "article")
    number = _plain(fields.get("number") or fields.get("issue", ""))
    subtitle = _plain(fields.get("subtitle", ""))
    record |= {
        "type": kind,
        "title": ": ".join(filter(None, [record["title"], subtitle])) or entry.key,
        "genre": _GENRES.get(record["genre"] or entry.kind, record["genre"]),
        "issue" if kind == "article-journal" else "number": number,
        "page": re.sub(r"\s*[-–—]+\s*", "-", _plain(fields.get("pages", ""))),
        "DOI": re.sub(r"^(https?://(dx\.)?doi\.org/|doi: ?)", "", _verbatim(fields.get("doi", ""))),
        "URL": _verbatim(fields.get("url", "")) or _preprint(fields),
        "issued": _issued(fields),
        "accessed": _date(fields.get("urldate", "")),
    }
    try:
        record |= {
            role: _people(fields.get(role, "")) for role in ("author", "editor", "translator")
        }
    except PybtexError:
        raise entry.place.error(
            f'A name in "{entry.key}" has too many commas. Put "and" between names.'
        ) from None
    return {variable: value for variable, value in record.items() if value}


def _people(names: str) -> list[Json]:
    return [_person(name) for name in split_name_list(names)] if names else []


def _person(name: str) -> Json:
    person = Person(name)
    parts = {
        "given": person.first_names + person.middle_names,
        "non-dropping-particle": person.prelast_names,
        "family": person.last_names,
        "suffix": person.lineage_names,
    }
    texts = {part: _plain(" ".join(words)) for part, words in parts.items() if words}
    return texts if len(texts) > 1 else {"literal": _plain(name)}


def _issued(fields: dict[str, str]) -> Json | None:
    if "date" in fields or "year" not in fields:
        return _date(_plain(fields.get("date", "")))
    year, month = _plain(fields["year"]), _plain(fields.get("month", "")).lower()
    number = _MONTHS.get(month[:3]) or (month if month.isdecimal() else "")
    return _date(f"{year}-{number}" if number and year.isdecimal() else year)


def _date(text: str) -> Json | None:
    """The start of an ISO date, or else words such as "in press"."""
    found = re.match(r"(\d{4})(?:-(0?[1-9]|1[0-2])\b(?:-(\d\d?)(?!\d))?)?", text)
    if found:
        return {"date-parts": [[int(part) for part in found.groups() if part]]}
    return {"literal": text} if text else None


def _preprint(fields: dict[str, str]) -> str:
    archive = fields.get("archiveprefix") or fields.get("eprinttype", "")
    is_on_arxiv = archive.lower() == "arxiv" and "eprint" in fields
    return f"https://arxiv.org/abs/{fields['eprint']}" if is_on_arxiv else ""


def _verbatim(address: str) -> str:
    return re.sub(r"\\url|[\\{}]", "", address)


def _plain(latex: str) -> str:
    """Accents, dashes and symbols as characters."""
    if not re.search(r"[\\$~`]|--|''", latex):
        return re.sub("[{}]", "", latex)
    from pylatexenc.latex2text import LatexNodes2Text

    # In a .bib file these are plain characters, as is a dollar without a mate.
    plain = "%&#" if len(re.findall(r"(?<!\\)\$", latex)) % 2 == 0 else "%&#$"
    escaped = re.sub(
        rf"(?<!\\)[{plain}]", r"\\\g<0>", re.sub(r"\\((?:La|Bib)?TeX)\b", r"\1", latex)
    )
    text: str = LatexNodes2Text().latex_to_text(re.sub(r"\\url\b", "", escaped))
    return " ".join(text.split()) or latex.strip("\\{}")
