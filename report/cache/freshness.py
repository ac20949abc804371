"""Whether a step's last result still holds, and if not, why."""

import os
from collections.abc import Mapping
from pathlib import Path

from report.cache.store import Record
from report.project.files import short_name
from report.tracking.fingerprints import value_digest
from report.tracking.reads import Read
from report.workers.job import Job

_WORDING = {"params": "its parameters", "has_pdf": "--no-pdf", "pages": "the list of reports"}


class Freshness:
    """Looks at each file once, until it is told that files have been written."""

    def __init__(
        self, root: Path, cache: Path, environment: Mapping[str, str], engine: str
    ) -> None:
        self._root, self._cache, self._environment = root, cache, environment
        self._engine = engine
        self._states: dict[Read, str] = {}

    def arguments(self, job: Job) -> dict[str, str]:
        """By what to call each when it has changed."""
        own: dict[str, str] = {}
        for name, value in vars(job).items():
            if name == "params":
                own |= {f"its parameter {key}": value_digest(item) for key, item in value.items()}
                value = sorted(value)  # what is left to notice is one that has been taken away
            own[_WORDING.get(name, f"its {name}")] = value_digest(value)
        return {"labpress, Python or the project's folder": self._engine} | own

    def change(self, record: Record, arguments: dict[str, str], has_just_run: bool) -> str:
        """The first difference. A step that has run in this build is not outdated by itself."""
        for name, now in arguments.items():
            if record.arguments.get(name) != now:
                return f"{name} changed"
        if record.never_reused_because and not has_just_run:
            return record.never_reused_because
        for read, then in record.reads.items():
            is_own_doing = has_just_run and os.path.realpath(read.name) in record.outputs
            if not is_own_doing and self._state(read) != then:
                return read.change(self.shown(read.name))
        gone = next((file for file in record.outputs if not os.path.exists(file)), None)
        return f"{self.shown(gone)}, which it writes, is gone" if gone and not has_just_run else ""

    def forget(self) -> None:
        self._states = {}

    def shown(self, file: str) -> str:
        is_cached = Path(file).is_relative_to(self._cache)
        return Path(file).name if is_cached else short_name(Path(file), self._root)

    def _state(self, read: Read) -> str:
        states = self._states
        # Other steps rewrite the cache during a build, so nothing in it is remembered.
        if read not in states or read.name.startswith(str(self._cache)):
            states[read] = read.state(self._environment)
        return states[read]
