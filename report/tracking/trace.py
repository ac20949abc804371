"""What a run read and wrote, gathered from the events that the hooks report."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from report.tracking.fingerprints import stamp
from report.tracking.reads import CONTENTS, ENVIRONMENT, Kind, Read

Write = Literal[
    "made",  # written from nothing, so that reading it afterwards is no input
    "changed",  # added to, edited or removed
    "made folder",
    "removed folder",  # with whatever it held
    "scratch",  # a temporary file or folder
]
Remark = Literal[
    "unseen",  # it may read what no hook sees, unless the user lists its inputs
    "unseen library",  # the same, for as long as the process lives
    "unrepeatable",  # its result depends on something that no list can name
    "warning",
    "effect",  # something that the reuse of a call could not repeat
    "seeded",  # a global random generator
    "unpickled",  # a class or a function, as module:name
    "sent work",  # to another process, such as a pool's worker
    "logged to",  # a file that the logging module opened
    "options taken",  # read_table was given this file with a parameter's options
    "shared database",  # DuckDB's default connection was "used" or "changed"
]
ACTIONS = frozenset({"made", "changed", "made folder", "removed folder", "effect"})
"""Unlike a read, each of these matters again when it is done again."""
_READS = frozenset(get_args(Kind))


class Event(NamedTuple):
    kind: Kind | Write | Remark
    name: str
    state: str = ""
    stamp: str = ""
    time: int = 0


class Trace:
    """The first event of each kind and name, in order."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._events: dict[tuple[str, str], Event] = {}
        self._own: set[str] = set()
        for event in events:
            self.add(event)

    @property
    def events(self) -> list[Event]:
        return list(self._events.values())

    def wants(self, kind: str, name: str) -> bool:
        if (kind, name) in self._events:
            return False
        return kind not in _READS or not self._is_own(name)

    def add(self, event: Event) -> None:
        if self.wants(event.kind, event.name):
            self._events[event.kind, event.name] = event
            if event.kind in ("made", "scratch"):
                self._own.add(event.name)

    def names(self, *kinds: Kind | Write | Remark) -> list[str]:
        return list(dict.fromkeys(event.name for event in self.events if event.kind in kinds))

    def reads(self, environment: Mapping[str, str]) -> dict[Read, str]:
        """Each with its state when first read. Variables count as they were when the run began."""
        found = {Read(e.kind, e.name): e.state for e in self.events if e.kind in _READS}  # type: ignore[arg-type]
        return found | {r: r.state(environment) for r in found if r.kind in ENVIRONMENT}

    def written(self) -> list[str]:
        """The files that it wrote or removed."""
        return self.lasting("made", "changed")

    def lasting(self, *kinds: Write) -> list[str]:
        """The paths of these writes, but for temporary ones."""
        scratch = set(self.names("scratch"))
        return [name for name in self.names(*kinds) if not is_in(name, scratch)]

    def unseen(self) -> list[str]:
        """What it did that may have read files where no hook sees it."""
        return self.names("unseen library", "unseen")

    def changed_meanwhile(self) -> list[str]:
        """Files that something else wrote after the run had begun to read them."""
        own = set(map(os.path.realpath, self.names("made", "changed")))
        read = (event for event in self.events if event.kind in CONTENTS)
        changed = (event.name for event in read if stamp(event.name) != event.stamp)
        return [name for name in changed if os.path.realpath(name) not in own]

    def reasons_to_repeat(self, has_declared_inputs: bool) -> list[str]:
        """Why its result cannot be reused, whatever its files hold."""
        reasons = [f"it {text}" for text in self.names("unrepeatable")]
        if not has_declared_inputs:
            reasons += [f"it {text}; list its `inputs` to have it reused" for text in self.unseen()]
        return reasons

    def _is_own(self, name: str) -> bool:
        return bool(self._own) and is_in(name, self._own)


def is_in(path: str, places: set[str]) -> bool:
    while path not in places:
        if (parent := os.path.dirname(path)) == path:
            return False
        path = parent
    return True


def journal_line(event: Event) -> bytes:
    return json.dumps(event).encode() + b"\n"


def read_journals(files: Iterable[Path]) -> list[Event]:
    """The events of several processes, in the order in which they happened."""
    events: list[Event] = []
    for file in files:
        with suppress(FileNotFoundError):
            whole_lines = file.read_bytes().split(b"\n")[:-1]
            events += [Event(*fields) for fields in json.loads(b"[%s]" % b",".join(whole_lines))]
    return sorted(events, key=lambda event: event.time)
