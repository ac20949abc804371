"""The files, variables and libraries that a call depended on."""

from os.path import basename

from report.cache.calls.contents import Unsure
from report.cache.calls.effects import CallTrace
from report.tracking.readers import note_source
from report.tracking.reads import ENVIRONMENT, Read
from report.tracking.recorder import recorder
from report.tracking.trace import ACTIONS, Event, Trace

_OF_DATA = ("file", "log", "folder", "entries", "presence", "is folder", "size", "status", "clock")
_LASTING = ("library", "unseen library")
_SHARED_TABLES = (
    "it uses DuckDB's default connection, whose tables outlive it; use duckdb.connect()"
)


def complete(trace: CallTrace, started: int, leans_on_earlier_reads: bool) -> None:
    """Add what it depends on without having read it itself."""
    with recorder.paused():
        pools = recorder.journal.of_descendants() if recorder.journal else []
    has_sent_work = bool(trace.names("sent work"))
    own = (event for event in pools if _may_have_served(event, started, has_sent_work))
    lasting = (event for event in recorder.trace.events if event.kind in _LASTING)
    earlier = (
        [*recorder.trace.events, *recorder.whole_run().events] if leans_on_earlier_reads else []
    )
    for event in (*own, *lasting, *filter(_is_of_data, earlier)):
        trace.add(event)
    for name in Trace(earlier).written():  # the run made it before the call
        with recorder.part(trace):
            recorder.read_path("file", name)


def reads_of(trace: CallTrace, inputs: list[str] | None) -> dict[Read, str]:
    """`inputs` are the paths that the user has declared, if any are."""
    reasons = trace.reasons_to_repeat(has_declared_inputs=inputs is not None)
    reasons += [f"it {effect}" for effect in trace.names("effect")]
    is_shared_changed = "changed" in recorder.trace.names("shared database")
    if is_shared_changed and "used" in trace.names("shared database"):
        reasons.append(_SHARED_TABLES)
    with recorder.paused():
        reasons += [f"{basename(name)} changed while it ran" for name in trace.changed_meanwhile()]
    if reasons:
        raise Unsure(reasons[0])
    if trace.unseen():
        with recorder.part(trace):
            for name in inputs or ():
                note_source(name)
    reads = trace.reads(trace.environment)
    return {read: state for read, state in reads.items() if not _is_a_thread_count(read)}


def _may_have_served(event: Event, started: int, has_sent_work: bool) -> bool:
    """A pool's worker reports each read once, so an earlier one may have served this call too."""
    may_be_earlier = has_sent_work and event.kind not in ACTIONS
    return event.kind != "source" and (event.time > started or may_be_earlier)


def _is_of_data(event: Event) -> bool:
    return event.kind in (*_OF_DATA, *ENVIRONMENT, "unseen", "unrepeatable")


def _is_a_thread_count(read: Read) -> bool:
    """joblib sets these in its workers, and a call there is the same call."""
    return read.kind == "variable" and read.name.endswith("_THREADS")
