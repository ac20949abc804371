"""One call of a cached function: reused if it can be, and otherwise run and kept."""

import inspect
import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from itertools import combinations
from pathlib import Path
from typing import Any

from filelock import FileLock

from report.cache.calls import dependencies, entries
from report.cache.calls.contents import Unsure
from report.cache.calls.effects import CallTrace, Effects, effects_of, generator_digests, traced
from report.cache.calls.entries import Entry
from report.cache.calls.identity import Identity, code_digest
from report.cache.calls.notices import Notices
from report.project.files import short_name
from report.tracking.ambient import set_state, state_of
from report.tracking.fingerprints import digest, stamp
from report.tracking.recorder import recorder
from report.tracking.trace import Event
from report.workers.context import Context

_LENGTH_OF_NAMES = 32
_trimmer = entries.Trimmer()


def call(
    function: Callable[..., Any], context: Context, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    def run() -> Any:
        return function(*args, **kwargs)

    try:
        bound = inspect.signature(function).bind(*args, **kwargs)
    except TypeError:
        return run()  # to raise Python's own error
    notices = Notices(context.log, function.__name__, dict(bound.arguments))
    bound.apply_defaults()
    try:
        this = _Call(function, bound.arguments, context)
    except Unsure as reason:
        notices.running(str(reason))
    else:
        return this.reuse_or(run, notices)
    return run()


class _Call:
    """Its entries lie in calls/FUNCTION AND ARGUMENTS/CODE AND RANDOM STATE/READS."""

    def __init__(self, function: Any, arguments: Mapping[str, Any], context: Context) -> None:
        self._function, self._arguments, self._context = function, arguments, context
        self._identity = Identity(function, arguments)
        self._generators = self._identity.contents.generators
        named = [context.engine, sys.version, function.__module__, function.__qualname__]
        self._folder = context.calls / _name([*named, self._identity.arguments])

    def reuse_or(self, run: Callable[[], Any], notices: Notices) -> Any:
        if found := self._reuse():
            return found[0]
        with ExitStack() as held:
            with recorder.paused():  # whoever comes second waits, and then finds the first's entry
                held.enter_context(FileLock(f"{self._variant({})}.lock", is_singleton=True))
            if found := self._reuse():
                return found[0]
            notices.running(self._why())
            states, started = list(map(state_of, self._generators)), time.time_ns()
            with traced() as trace:
                result = run()
            try:
                self._keep(result, trace, states, started)
            except Unsure as reason:
                notices.not_kept(str(reason))
            return result

    def _variant(self, drawn_from: Mapping[str, str]) -> Path:
        """`drawn_from` holds the first state of each global generator on which the call depends."""
        return self._folder / _name([self._identity.parts, sorted(drawn_from.items())])

    def _reuse(self) -> tuple[Any] | None:
        """The result in a tuple, since it may be None."""
        states = generator_digests().items()
        choices = (dict(some) for n in range(len(states) + 1) for some in combinations(states, n))
        with recorder.paused():
            files = [
                file for choice in choices for file in entries.entry_files(self._variant(choice))
            ]
        for file in files:
            with recorder.paused():
                entry = Entry.open(file)
                stamps = {read: stamp(read.name) for read in entry.reads} if entry else {}
            if not entry or self._change(entry):
                continue
            with recorder.paused():
                pieces = entry.read()
            if pieces and (found := self._unpickled(pieces)):
                for read, state in entry.reads.items():
                    recorder.enter(Event(read.kind, read.name, state, stamps[read]))
                result, effects = found
                effects.repeat(self._generators)
                return (result,)
        return None

    def _unpickled(self, pieces: list[memoryview]) -> tuple[Any, Effects] | None:
        with suppress(Exception):  # a class that it holds may be gone
            result, effects = entries.unpickled(pieces, self._identity.shared_objects)
            return result, effects
        return None

    def _change(self, entry: Entry) -> str:
        context = self._context
        if context.is_forced and entry.written < context.started:
            return "of --force"
        if name := self._identity.first_difference(entry.parts):
            return f"{name} changed"
        if entry.inputs not in (None, self._inputs):
            return "the report's inputs changed"
        with recorder.paused():
            for read, then in entry.reads.items():
                if read.state(os.environ) != then:
                    return read.change(short_name(Path(read.name), context.root))
        for name, then in entry.loaded.items():  # not paused, since this may import a module
            with suppress(Unsure):
                if code_digest(name) == then:
                    continue
            return f"{name.partition(':')[2]}, which it loads from a pickle, changed"
        return ""

    def _why(self) -> str:
        with recorder.paused():
            latest = next(iter(entries.entry_files(self._folder, "*/*")), None)
            entry = Entry.open(latest) if latest else None
        if not entry:
            return "it is not in the cache with these arguments"
        if change := self._change(entry):
            return change
        if entry.file.parent == self._variant({}):
            return "its entry in the cache cannot be read"
        return (
            "it draws from a global random generator, whose state is another; "
            "seed that, or give each model and split a random_state"
        )

    @property
    def _inputs(self) -> list[str] | None:
        declared = self._context.inputs
        return None if declared is None else [str(self._context.root / name) for name in declared]

    def _keep(self, result: Any, trace: CallTrace, states: list[Any], started: int) -> None:
        dependencies.complete(trace, started, self._identity.contents.leans_on_earlier_reads)
        reads = dependencies.reads_of(trace, self._inputs)
        effects = effects_of(trace, self._generators)
        self._check_nothing_changed(states, effects.states)
        try:
            pieces = entries.pickled((result, effects), self._identity.shared_objects)
        except Exception as error:
            raise Unsure(f"its result cannot be pickled ({error})") from None

        drawn_from = {
            name: trace.generators[name] for name in effects.global_states.keys() - effects.seeded
        }
        loaded = {name: code for name in trace.names("unpickled") if (code := code_digest(name))}
        conditions = _name([sorted(reads.items()), loaded])
        file = entries.entry_file(self._variant(drawn_from), conditions)
        inputs = self._inputs if trace.unseen() else None
        with recorder.paused():
            if (size := sum(piece.nbytes for piece in pieces)) > entries.limit():
                raise Unsure(f"its result is over the limit that {entries.LIMIT_VARIABLE} sets")
            try:
                Entry(file, self._identity.parts, loaded, reads, inputs, time.time_ns()).write(
                    pieces
                )
                _trimmer.note_added(self._context.calls, size)
            except OSError as error:
                raise Unsure(f"the cache cannot be written ({error.strerror})") from None

    def _check_nothing_changed(self, before: list[Any], after: list[Any]) -> None:
        """But for the generators, whose states a reuse can set."""
        _set_states(self._generators, before)
        try:
            now = Identity(self._function, self._arguments)
        finally:
            _set_states(self._generators, after)
        if now.arguments != self._identity.arguments:
            raise Unsure("it changes one of its arguments; have it work on a copy")
        if name := now.first_difference(self._identity.parts):
            raise Unsure(f"it changes {'a variable around it' if name == 'its code' else name}")


def _set_states(generators: list[Any], states: list[Any]) -> None:
    for generator, state in zip(generators, states, strict=True):
        set_state(generator, state)


def _name(parts: object) -> str:
    return digest(repr(parts))[:_LENGTH_OF_NAMES]
