"""The works in a document's bibliography files, by key."""

from collections.abc import Iterable
from pathlib import Path

from report.project.files import project_file
from report.render.bibliography.bibtex import Entry, as_record, read_entries
from report.render.source.passages import Place
from report.render.source.templates import FOLDER
from report.results import Json


class Library:
    """As in BibTeX, the case of a key does not matter. `place` is what first needs a work."""

    def __init__(self, names: Iterable[str], place: Place) -> None:
        self._entries: dict[str, list[Entry]] = {}
        for name in names:
            if not name.lower().endswith((".bib", ".bibtex")):
                raise place.error(f'The bibliography "{name}" must be a .bib file.')
            file = find_file(name)
            if not file:
                raise place.error(f'The bibliography "{name}" has no file.')
            for entry in read_entries(file, name):
                self._entries.setdefault(entry.key.lower(), []).append(entry)

    def __contains__(self, key: object) -> bool:
        return str(key).lower() in self._entries

    @property
    def keys(self) -> list[str]:
        return [entries[0].key for entries in self._entries.values()]

    def record(self, key: str) -> Json:
        entry, *others = self._entries[key.lower()]
        for other in others:
            if _title(other) != _title(entry):
                raise other.place.error(f'The key "{key}" is also that of a work at {entry.place}.')
        parents = self._entries.get(entry.fields.get("crossref", "").lower(), [])
        return as_record(entry, next(iter(parents), None)) | {"id": key.lower()}


def find_file(name: str) -> Path | None:
    """In the project, or else beside the templates."""
    candidates = [Path(name), Path(FOLDER, name), project_file(name), project_file(FOLDER + name)]
    return next((file for file in candidates if file.is_file()), None)


def _title(entry: Entry) -> list[str]:
    return [letter for letter in as_record(entry)["title"].lower() if letter.isalnum()]
