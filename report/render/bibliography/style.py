"""Citations and the list of references, as a CSL style sets them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import citeproc
from citeproc.source import LiteralDate, Name
from citeproc.source.json import CiteProcJSON

from report.errors import InputError
from report.render.bibliography.library import find_file
from report.render.document.outline import letter
from report.render.source.inlines.citations import Cite
from report.render.source.literal import literal
from report.results import Json

DEFAULT_STYLE = "harvard-cite-them-right"
_SHORTENED_FROM = 3
"""So many authors are "A et al." in a sentence, unless the style says otherwise."""
_NOBODY = "\ufdd2"
_OTHERS = {"literal": "others"}
_PAGES = re.compile(r",? *(?:(?:pp?\.|pages?)\s*|(?=\d))(?P<pages>\d+(?:[-–]+\d+)?)(?=$|[,;])")
_NOT_HTML = str.maketrans({mark: literal(mark) for mark in "<>&"})


class Style:
    """Made from the works that are cited, in the order of their first citation. It gives HTML."""

    def __init__(self, name: str, language: str, records: Sequence[Json]) -> None:
        self._name = name or DEFAULT_STYLE
        self._records = {record["id"]: record for record in records}
        self._style = _load(self._name, language)
        self._root = self._style.root
        with self._explained():
            self._source = CiteProcJSON([_disguised(self._for_style(r)) for r in records])
            self._list = citeproc.CitationStylesBibliography(self._style, self._source)
            self._list.register(citeproc.Citation([*map(citeproc.CitationItem, self._records)]))
            if self._style.has_bibliography():
                self._list.sort()
            self._tell_apart()

    def cite(self, cites: Sequence[Cite], as_html: Callable[[str], str]) -> str:
        """Each work is a link, between its prefix and its suffix, which go through `as_html`."""
        with self._explained(), self._unnamed([c.key for c in cites if not c.names_author]):
            text = self._cite([self._item(cite, as_html) for cite in cites])
        return re.sub(rf"{_NOBODY}[,\s]*", "", text)

    def authors(self, key: str) -> str:
        """As the subject of a sentence, in plain text."""
        record = self._records[key.lower()]
        people = (
            record.get("author") or record.get("editor") or [{"literal": record.get("title", key)}]
        )
        *others, last = map(_surname, people)
        shortened_from = int(self._root.citation.get_option("et-al-min")) or _SHORTENED_FROM
        if others and (len(people) >= shortened_from or people[-1] == _OTHERS):
            return f"{others[0]} {self._root.get_single_term('et-al')}"
        return f"{', '.join(others)} {self._root.get_single_term('and')} {last}" if others else last

    def references(self) -> list[tuple[str, str]]:
        """The anchor and the text of each."""
        if not self._style.has_bibliography():
            return []
        with self._explained():
            texts = [str(self._style.render_bibliography([item])[0]) for item in self._list.items]
        if self._root.bibliography.get("second-field-align"):
            texts = [re.sub(r"^(\[?\d+[\].)]?) ?", r"\1 ", text) for text in texts]
        return [(anchor(key), text) for key, text in zip(self._list.keys, texts, strict=True)]

    def _cite(self, items: list[Any]) -> str:
        citation = citeproc.Citation(items)
        self._list.register(citation)
        return str(self._list.cite(citation, None))

    def _item(self, cite: Cite, as_html: Callable[[str], str]) -> Any:
        suffix, located = cite.suffix, {}
        if (found := _PAGES.match(suffix)) and self._uses("locator"):
            pages = re.sub("[-–]+", "-", found["pages"])
            suffix, located = suffix[found.end() :], {"locator": citeproc.Locator("page", pages)}
        before = f'{as_html(cite.prefix)}<a href="#{quote(anchor(cite.key))}">'
        after = f"</a>{as_html(suffix)}"
        return citeproc.CitationItem(cite.key, prefix=before, suffix=after, **located)

    def _tell_apart(self) -> None:
        """Works that would be cited alike become 2020a and 2020b, which citeproc leaves undone."""
        alike = defaultdict(list)
        for key in self._list.keys:
            alike[self._cite([citeproc.CitationItem(key)])].append(self._source[key])
        for works in (works for works in alike.values() if len(works) > 1):
            for count, work in enumerate(works, 1):
                if self._uses("year-suffix"):
                    work["year_suffix"] = letter(count)
                elif year := work.get("issued", {}).get("year"):
                    work["issued"] = LiteralDate(f"{year}{letter(count)}")

    def _for_style(self, record: Json) -> Json:
        """CSL lacks BibTeX's "and others", so the first name takes an "et al." along."""
        people = record.get("author", [])
        if people[-1:] != [_OTHERS] or len(people) == 1:
            return record
        lists = (self._root.citation, self._root.bibliography)
        limits = [int(part.get_option("et-al-min")) for part in lists if part is not None]
        is_shortened_anyway = all(0 < limit <= len(people) for limit in limits)
        if is_shortened_anyway:
            return record
        et_al = self._root.get_term("et-al").text
        return record | {"author": [{"literal": f"{_surname(people[0])} {et_al}"}]}

    def _uses(self, variable: str) -> bool:
        return bool(self._root.xpath_search(f'//*[@variable="{variable}"]'))

    @contextmanager
    def _unnamed(self, keys: list[str]) -> Iterator[None]:
        works = {key.lower(): self._source[key.lower()] for key in keys}
        authors = {key: work.pop("author", None) for key, work in works.items()}
        for work in works.values():
            work["author"] = [Name(literal=_NOBODY)]
        yield
        for key, work in works.items():
            del work["author"]
            work.update({"author": authors[key]} if authors[key] else {})

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # citeproc has no errors of its own
            raise InputError(
                f'The citation style "{self._name}" failed ({error!r}). Try another.'
            ) from None


def anchor(key: str) -> str:
    return f"ref-{key.lower()}"


def _surname(person: Json) -> str:
    return " ".join(filter(None, map(person.get, ("non-dropping-particle", "family", "literal"))))


def _load(name: str, language: str) -> Any:
    file = find_file(name)
    if not file and not re.fullmatch(r"[\w-]+", name):
        raise InputError(f'The citation style "{name}" has no file.')
    try:
        style = citeproc.CitationStylesStyle(str(file or name), _locale(language), validate=False)
    except (SyntaxError, AttributeError):
        raise InputError(f'The citation style "{name}" is not a CSL file.') from None
    except (ValueError, LookupError, ImportError):
        raise InputError(
            f'There is no citation style "{name}". Name a .csl file in the project.'
        ) from None
    if style.root.citation is None:
        raise InputError(f'The citation style "{name}" only points to another. Save that one.')
    if style.root.get("class") == "note":
        raise InputError(
            f'The citation style "{name}" cites in footnotes. Choose one that does not.'
        )
    return style


def _locale(language: str) -> str | None:
    """Plain English leaves the choice of its kind to the style."""
    return None if language == "en" else language


def _disguised(value: Any) -> Any:
    """citeproc escapes nothing."""
    if isinstance(value, dict):
        return {key: item if key == "id" else _disguised(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(_disguised, value)]
    return value.translate(_NOT_HTML) if isinstance(value, str) else value
