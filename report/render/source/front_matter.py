"""The YAML at the top of a template, read as settings."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn

from report.errors import InputError
from report.project.sections import Section
from report.project.settings import SETTINGS, Settings, read_settings
from report.render.language.language import Language
from report.render.source.authors import as_list, read_authors
from report.render.source.passages import Place
from report.tracking.clock import DAY
from report.tracking.recorder import recorder

LONGEST = 100_000
_BLOCK = re.compile(
    r"\A\s*?^---[ \t]*\n(?=(?:\s*+#.*\n)*+\s*+[\w-]+:\s)(?P<yaml>(?:.*\n)*?)(?:---|\.\.\.)[ \t]*$",
    re.MULTILINE,
)
_PANDOC_NAMES = {
    "author": "authors",
    "lang": "language",
    "csl": "citation_style",
    "toc": "contents",
    "papersize": "paper",
    "affiliation": "affiliations",
    "institute": "affiliations",
    "address": "affiliations",
}
_SWITCHES = {"true": True, "yes": True, "false": False, "no": False}
_TEXTS = ("title", "subtitle", "abstract", "nocite")
_BYLINE = ("authors", "affiliations", "thanks")
_MARKUP = re.compile(r"[\\^`]|\$\S[^$]*(?<!\s)\$|\]\(|</|\*\w[^*]*\w\*")
_BETWEEN_PARAGRAPHS = re.compile(r"(?<=\S) *\n\n+(?=\**[^\W\d])")
_TODAY = re.compile(r"today|now|\\today|`r Sys\.Date\(\)`")
_COMPUTED_DATE = re.compile(r"last-modified|.*`r .*")


@dataclass(frozen=True)
class Entry:
    value: Any
    place: Place


@dataclass(frozen=True)
class FrontMatter:
    entries: dict[str, Entry] = field(default_factory=dict)

    def settings(self, report: Settings, site: Settings) -> Settings:
        """The template's settings count for more than the site's, and less than the report's."""
        own = {name for name in SETTINGS if getattr(report, name) != getattr(site, name)}
        if "authors" in own and "authors" in self.entries:
            own.add("affiliations")  # the template's are those of other people
        for name in SETTINGS:
            if name in self.entries and name not in _TEXTS and name not in own:
                entry = self.entries[name]
                report = read_settings(_Section({name: entry.value}, (), entry.place), report)
                if name in ("language", "labels"):
                    _check_language(report, entry.place)
        return report

    def texts(self) -> Iterator[tuple[str, str, Place]]:
        """The entries that may hold Jinja, by name."""
        for name, entry in self.entries.items():
            if name in (*_TEXTS, "date"):
                yield name, entry.value, entry.place

    @property
    def numbers_sections(self) -> bool:
        entry = self.entries.get("number_sections")
        return not entry or entry.value is not False


@dataclass(frozen=True)
class _Section(Section):
    place: Place | None = None

    def refuse(self, problem: str) -> NoReturn:
        assert self.place
        raise self.place.error(problem)


def blanked(template: str) -> str:
    """The template with empty lines for its front matter, so that the others keep their numbers."""
    return _BLOCK.sub(lambda block: "\n" * block[0].count("\n"), template)


def read_front_matter(template: str, source: str) -> FrontMatter:
    block = _BLOCK.match(template)
    if not block:
        return FrontMatter()
    start = Place(source, template.count("\n", 0, block.start("yaml")) + 1)
    entries, ignored = {}, []
    for key, entry in _entries(block["yaml"], start):
        name = _PANDOC_NAMES.get(key, key.replace("-", "_"))
        if name in (*SETTINGS, *_TEXTS, "thanks", "number_sections"):
            entries[name] = Entry(_converted(name, entry), entry.place)
        else:
            ignored.append(key)
    if ignored:
        start.warn(f"labpress has no use for {', '.join(ignored)} in the front matter.")
    entries |= _byline(entries)
    for name in ("authors", "affiliations", "keywords"):
        if name in entries:
            _check_plain(name, entries[name])
    return FrontMatter(entries)


def _check_plain(name: str, entry: Entry) -> None:
    for text in as_list(entry.value):
        if isinstance(text, str) and _MARKUP.search(text):
            entry.place.object_to(f'Write "{text}" without markup, since {name} are plain text.')


def _check_language(settings: Settings, place: Place) -> None:
    try:
        Language(settings.language, settings.labels)
    except InputError as error:
        raise place.error(str(error).removeprefix("report.toml: ")) from None


def _entries(text: str, start: Place) -> Iterator[tuple[str, Entry]]:
    import yaml

    if len(text) > LONGEST:
        raise start.error(f"The front matter is longer than {LONGEST:,} characters.")
    # This loader leaves every value as it was typed: "no" is Norwegian, and 1.10 is not 1.1.
    try:
        loader = yaml.BaseLoader(text)
        top = loader.get_single_node()
        for key, value in top.value if isinstance(top, yaml.MappingNode) else []:
            place = Place(start.source, start.line + key.start_mark.line)
            name = key.value if isinstance(key, yaml.ScalarNode) else "?"
            yield name, Entry(loader.construct_object(value, deep=True), place)
    except (yaml.YAMLError, RecursionError) as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0)
        raise Place(start.source, start.line + line).error(
            f"The front matter is not valid YAML: {getattr(error, 'problem', 'unreadable')}. "
            "Put text that holds a colon or a brace in quotes."
        ) from None


def _converted(name: str, entry: Entry) -> Any:
    value = entry.value
    if name in _BYLINE:
        return as_list(value)
    if name in (*_TEXTS, "date") and not isinstance(value, str):
        raise entry.place.error(f"{name} must be text in quotes.")
    if not isinstance(value, str):
        return value
    if name == "abstract":  # all of it is the lead, which is one paragraph
        return _BETWEEN_PARAGRAPHS.sub("<br>\n", value)
    if name == "date" and _TODAY.fullmatch(value):
        recorder.read("clock", DAY)
        return time.strftime(DAY, time.gmtime())
    if name == "date" and _COMPUTED_DATE.fullmatch(value):
        raise entry.place.error(f'labpress cannot work out "{value}". Write the date, or today.')
    is_text = name in _TEXTS or isinstance(getattr(Settings(), name, None), str | tuple)
    return value if is_text else _SWITCHES.get(value.lower(), value)


def _byline(entries: dict[str, Entry]) -> dict[str, Entry]:
    """The settings `authors` and `affiliations`, from all that is said of the authors."""
    place = next((entries[key].place for key in _BYLINE if key in entries), None)
    if not place:
        return {}
    authors, shared, thanks = (entries.get(key, Entry([], place)).value for key in _BYLINE)
    names, lines = read_authors(authors, shared, place)
    byline = {"authors": names, "affiliations": lines + thanks}
    return {key: Entry(texts, place) for key, texts in byline.items() if texts}
