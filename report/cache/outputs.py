"""Files that experiments write, and the reports that read another's."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from report.cache.store import Record
from report.tracking.fingerprints import file_digest
from report.tracking.reads import CONTENTS, LISTINGS, Read
from report.tracking.trace import Trace


def keep_outputs(trace: Trace, root: Path, copies: Path) -> dict[str, str]:
    """Copy those in the project, for the report's page to show whatever is written there later."""
    outputs = {}
    for name in filter(os.path.isfile, trace.written()):
        file = Path(os.path.normpath(name))
        if file.is_relative_to(root):
            copy = copies / file.relative_to(root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            file = Path(shutil.copyfile(name, copy))
        outputs[os.path.realpath(name)] = file_digest(file)
    return outputs


@dataclass(frozen=True)
class Handover:
    """One report reads a file that another writes, or lists its folder."""

    reader: str
    writer: str
    file: str
    read: Read
    as_read: str
    as_written: str

    def is_outdated(self, environment: Mapping[str, str]) -> bool:
        return self.read.state(environment) != self.as_read

    @property
    def is_anothers(self) -> bool:
        """Whether what was read is not what this writer wrote."""
        return self.read.kind in CONTENTS and self.as_read != self.as_written


def handovers(records: Iterable[tuple[str, Record]]) -> Iterator[Handover]:
    """`records` are those of a build's steps, each with the name of its report."""
    records = list(records)
    files: dict[str, list[tuple[str, str, str]]] = {}
    folders: dict[str, list[tuple[str, str, str]]] = {}
    for writer, record in records:
        for file, content in record.outputs.items():
            files.setdefault(file, []).append((writer, file, content))
            folders.setdefault(os.path.dirname(file), []).append((writer, file, content))
    if not files:
        return
    for reader, record in records:
        for read, state in record.reads.items():
            if read.kind == "library":
                continue
            written = folders if read.kind in LISTINGS else files
            for writer, file, content in written.get(os.path.realpath(read.name), ()):
                if writer != reader and file not in record.outputs:
                    yield Handover(reader, writer, file, read, state, content)
