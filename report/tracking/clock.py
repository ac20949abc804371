"""Hooks for the date and the time."""

import datetime
import time
from collections.abc import Iterable
from itertools import filterfalse
from types import FrameType

from report.tracking.callers import callers, is_importing, is_users_namespace
from report.tracking.compiled import is_understood
from report.tracking.recorder import recorder
from report.tracking.wrapping import watch

DAY = "%Y-%m-%d"
_MOMENT = "reads the time of day (date.today() and time.perf_counter() would not stop reuse)"
# NumPy and pandas read the clock in compiled code when they are given one of these as a date.
_WORDS = ("today", "now")


def install() -> None:
    watch(time, "time", lambda: _on_clock(DAY))  # mostly a stopwatch, so only its day counts
    watch(time, "strftime", _on_strftime)
    for name in ("localtime", "gmtime", "ctime", "asctime"):
        watch(time, name, _on_conversion)
    watch(datetime.date, "today", _on_today)
    for name in ("now", "utcnow"):
        watch(datetime.datetime, name, lambda *_, **__: _on_clock(None))


def note_words(values: Iterable[object]) -> None:
    if any(isinstance(value, str) and value in _WORDS for value in values):
        recorder.read("clock", DAY)


def _on_today(kind: type) -> None:
    _on_clock(None if issubclass(kind, datetime.datetime) else DAY)


def _on_strftime(*arguments: object) -> None:
    if len(arguments) == 1 and isinstance(arguments[0], str):
        _on_clock(arguments[0])


def _on_conversion(moment: object = None) -> None:
    if moment is None:
        _on_clock(None)


def _on_clock(form: str | None) -> None:
    """`form` is the part of the time that the caller gets, or None for all of it."""
    if not (frame := next(filterfalse(_passes_it_on, callers()), None)):
        return
    if not is_users_namespace(frame.f_globals):
        # The libraries that we know use it for stopwatches, logs and metadata.
        if not is_understood(frame.f_code.co_filename) and not is_importing():
            recorder.read("clock", DAY)
    elif form:
        recorder.read("clock", form)
    else:
        recorder.remark("unrepeatable", _MOMENT)


def _passes_it_on(frame: FrameType) -> bool:
    """A library's own now() or today(), or the generated constructor of a dataclass."""
    code = frame.f_code
    is_a_conduit = code.co_name in (*_WORDS, "utcnow") or code.co_filename == "<string>"
    return is_a_conduit and not is_users_namespace(frame.f_globals)
