"""Every PDF that a report has published, kept in the project. None is ever removed or replaced."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import count
from pathlib import Path

from report.errors import InputError
from report.publish.output import EDITION_PATTERN, Output, Source
from report.publish.transaction import Transaction
from report.tracking.fingerprints import file_digest

FOLDER = "editions"


@dataclass(frozen=True)
class Editions:
    """`by_report` holds each report's PDFs by file name, oldest first."""

    folder: Path
    by_report: dict[str, dict[str, Source]]

    @property
    def site_files(self) -> dict[str, Source]:
        return {
            f"{FOLDER}/{report}/{name}": source
            for report, files in self.by_report.items()
            for name, source in files.items()
        }

    def save(self, output: Output, transaction: Transaction) -> None:
        if not output.overwrite:
            self._check_none_is_lost(output)
        for report, files in self.by_report.items():
            for name, source in files.items():
                if not (self.folder / report / name).exists():
                    transaction.write(self.folder, f"{report}/{name}", source.content)

    def _check_none_is_lost(self, output: Output) -> None:
        for name in output.before.by_folder.get(FOLDER, ()):
            is_edition = fnmatch(name, EDITION_PATTERN) and (output.folder / name).exists()
            if is_edition and not (self.folder.parent / name).exists():
                raise InputError(
                    f"{output.folder / name} is the last copy of an edition. Copy it back to "
                    f"{self.folder.parent / name}, or delete it too."
                )


def open_editions(root: Path, pdfs: Mapping[str, Source | None]) -> Editions:
    """The stored editions of these reports, and each present PDF that differs from the last."""
    by_report = {}
    for report, pdf in pdfs.items():
        stored = sorted((root / FOLDER / report).glob("[!.]*.pdf"), key=lambda file: file.stem)
        files = {file.name: Source(file, file_digest(file)) for file in stored}
        latest = files[stored[-1].name].digest if stored else ""
        if pdf and pdf.digest != latest:
            files[_new_name(files)] = pdf
        if files:
            by_report[report] = files
    return Editions(root / FOLDER, by_report)


def _new_name(taken: Mapping[str, Source]) -> str:
    now = datetime.datetime.now(datetime.UTC)
    times = (now + datetime.timedelta(seconds=later) for later in count())
    return next(name for time in times if (name := f"{time:%Y-%m-%dT%H%M%SZ}.pdf") not in taken)
