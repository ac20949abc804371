"""Saying which calls run, and why."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from numbers import Number
from pathlib import Path, PurePath

from report.inputs.redaction import without_secrets
from report.tracking.recorder import recorder

_MOST_FOR_A_FUNCTION, _LONGEST_VALUE = 50, 30
_told = Counter[tuple[Path, str]]()


@dataclass(frozen=True)
class Notices:
    """They go straight to the job's log, which pools and clusters share with it."""

    log: Path
    function: str
    arguments: Mapping[str, object]

    def running(self, because: str) -> None:
        self._tell(f"is running, because {because}")

    def not_kept(self, because: str) -> None:
        self._tell(f"is not kept, because {because}")

    def _tell(self, news: str) -> None:
        _told[self.log, self.function] += 1
        if (count := _told[self.log, self.function]) <= _MOST_FOR_A_FUNCTION:
            given = ", ".join(f"{name}={_shown(value)}" for name, value in self.arguments.items())
            more = " (and further calls are not listed)" if count == _MOST_FOR_A_FUNCTION else ""
            with recorder.paused(), suppress(OSError), self.log.open("ab") as log:
                log.write(f"{self.function}({given}) {news}{more}\n".encode(errors="replace"))


def _shown(value: object) -> str:
    if not (value is None or isinstance(value, str | Number | PurePath | Enum)):
        return str(getattr(value, "__name__", "…")) if callable(value) else "…"
    with suppress(ValueError):  # a whole number can be too long to print
        text = str(without_secrets(str(value)))
        return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
    return "…"
