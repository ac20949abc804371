"""What a call does besides returning, which a reuse of it must do too."""

import os
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TextIO

from report.cache.calls.contents import GLOBAL_GENERATORS, Unsure
from report.tracking.ambient import global_generator, note_seeding, set_state, state_of
from report.tracking.fingerprints import value_digest
from report.tracking.recorder import recorder
from report.tracking.trace import Event, Trace, is_in

Said = tuple[str | type[Warning], str]
"""Text, with the name of its stream or the category of its warning."""
_PASSED_ON = ("options taken", "shared database", "unpickled")


class CallTrace(Trace):
    def __init__(self) -> None:
        super().__init__()
        self.said: list[Said] = []
        self.environment = _environment()
        self.generators = generator_digests()


@dataclass(frozen=True)
class Effects:
    said: list[Said]
    removed_folders: list[str]
    folders: list[str]
    files: dict[str, bytes]
    variables: dict[str, str | None]
    global_states: dict[str, Any]
    """Of the global generators that it seeded or drew from."""
    seeded: list[str]
    """Those that it seeded before it drew, so that their earlier state does not matter."""
    states: list[Any]
    """Of the generators that it was given or reaches."""
    remarks: list[Event]
    """What the run and any call around this one need to know of it."""

    def repeat(self, generators: list[Any]) -> None:
        for folder in self.removed_folders:
            shutil.rmtree(folder, ignore_errors=True)
        for folder in self.folders:
            os.makedirs(folder, exist_ok=True)
        for file, content in self.files.items():
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_bytes(content)
        for name, value in self.variables.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        for module in self.seeded:
            note_seeding(module)
        for module, state in self.global_states.items():
            set_state(global_generator(module), state)
        for generator, state in zip(generators, self.states, strict=True):
            set_state(generator, state)
        for remark in self.remarks:
            recorder.enter(remark)
        for where, text in self.said:
            if isinstance(where, str):
                getattr(sys, where).write(text)
            else:
                warnings.warn(text, where, stacklevel=2)


def effects_of(trace: CallTrace, generators: list[Any]) -> Effects:
    logs, removed = trace.names("logged to"), trace.lasting("removed folder")
    made = [name for name in trace.names("made") if name not in logs]
    with recorder.paused():
        for name in sorted(set(trace.written()).difference(logs)):
            is_gone_with_its_folder = is_in(name, set(removed)) and not os.path.lexists(name)
            if os.path.isdir(name) or not (name in made or is_gone_with_its_folder):
                raise Unsure(f"it adds to or removes {os.path.basename(name)}")
    before, after = trace.environment, _environment()
    first_seedings = {e.name: e.state for e in trace.events if e.kind == "seeded"}
    seeded = [name for name, state in first_seedings.items() if state == trace.generators[name]]
    moved = [name for name, now in generator_digests().items() if now != trace.generators[name]]
    with recorder.paused():
        return Effects(
            said=trace.said,
            removed_folders=removed,
            folders=list(filter(os.path.isdir, trace.names("made folder"))),
            files={name: Path(name).read_bytes() for name in made if os.path.isfile(name)},
            variables={n: after.get(n) for n in before | after if before.get(n) != after.get(n)},
            global_states={
                name: state_of(global_generator(name)) for name in [*first_seedings, *moved]
            },
            seeded=seeded,
            states=list(map(state_of, generators)),
            remarks=[event for event in trace.events if event.kind in _PASSED_ON],
        )


def generator_digests() -> dict[str, str]:
    return {name: value_digest(state_of(global_generator(name))) for name in GLOBAL_GENERATORS}


@contextmanager
def traced() -> Iterator[CallTrace]:
    _hear_warnings()
    for name in ("stdout", "stderr"):
        _hear(name, getattr(sys, name))
    with recorder.part(trace := CallTrace()):
        yield trace


def _environment() -> dict[str, str]:
    with recorder.paused():
        return dict(os.environ)


def _say(said: Said) -> None:
    for part in () if recorder.is_paused else recorder.parts:
        if isinstance(part, CallTrace):
            part.said.append(said)


def _hear(name: str, stream: TextIO) -> None:
    """On the stream itself, since loggers hold on to it."""
    write = stream.write

    def heard(text: str) -> int:
        _say((name, text))
        with recorder.paused():  # it may pass the text on to another stream that is heard
            return write(text)

    if getattr(write, "__code__", None) is not heard.__code__:
        stream.write = heard  # type: ignore[method-assign]


@cache
def _hear_warnings() -> None:
    show = vars(warnings)["_showwarnmsg"]  # all that pass the filters, even those being recorded

    def heard(warning: warnings.WarningMessage) -> None:
        is_plain = not isinstance(warning.category.__init__, FunctionType)  # made from text alone
        _say((warning.category if is_plain else UserWarning, str(warning.message)))
        with recorder.paused():
            show(warning)

    vars(warnings)["_showwarnmsg"] = heard
