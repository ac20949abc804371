"""Running a step, or finding that its last result still holds."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import TypeVar

from report.cache.freshness import Freshness
from report.cache.outputs import Handover, handovers, keep_outputs
from report.cache.store import Cache, Record, digests
from report.cache.turns import Turns
from report.errors import BuildError, InputError, LabpressError
from report.tracking.originals import restore_originals
from report.tracking.reads import CONTENTS, ENVIRONMENT
from report.tracking.trace import Trace
from report.workers.context import Context
from report.workers.job import Job, Order
from report.workers.pool import Workers
from report.workers.workspace import Workspace

Item = TypeVar("Item")
Result = TypeVar("Result")
_NOT_ABOUT_FILES = (*ENVIRONMENT, "clock")


@dataclass(frozen=True)
class Step:
    """A job, its key in the cache, and the report that it is for, if it is for one."""

    key: str
    job: Job
    subject: str = ""
    doing: str = ""


@dataclass(frozen=True)
class Done:
    """The folder of a step's files, and the digest of each by its name."""

    folder: Path
    files: dict[str, str]


class Listener:
    """Hears how a build is going. This one says nothing."""

    def waiting(self) -> None: ...
    def planned(self, reports: int) -> None: ...
    def started(self, step: Step, because: str) -> None: ...
    def printed(self, subject: str, text: str) -> None: ...
    def warned(self, subject: str, message: str) -> None: ...
    def finished(self, report: str) -> None: ...


@dataclass
class Runner:
    """Runs the steps of one build. `kinds` are those of its jobs, in the order of their use."""

    cache: Cache
    workers: Workers
    listener: Listener
    kinds: list[type[Job]]
    force: bool = False

    def __post_init__(self) -> None:
        self.workers.renew()
        self._started = time.time_ns()
        self._freshness = Freshness(
            self.workers.root, self.cache.folder, self.workers.environment, self.workers.engine
        )
        self._turns = Turns()
        self._performed: set[str] = set()
        self._records: dict[str, tuple[Step, Record]] = {}
        self._warned: dict[str, str] = {}
        self._originals: Path | None = None

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Work on the items side by side, and stop everything at the first failure."""
        with ThreadPoolExecutor(self.workers.jobs) as threads:
            try:
                futures = [threads.submit(work, item) for item in items]
                for future in as_completed(futures):
                    future.result()
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                self.workers.stop()
                raise
        return [future.result() for future in futures]

    def run(self, step: Step) -> Done:
        arguments = self._freshness.arguments(step.job)
        record = self.cache.record(step.key)
        self._turns.expect(step.key, record.outputs if record and step.subject else ())
        because = self._change(step, record, arguments) if record else "it is not in the cache"
        if because or not record:
            self.listener.started(step, because)
            record = self._perform(step, arguments)
        if step.doing and (because or step.key not in self._records):
            self._warn(step, record.warnings)
        self._records[step.key] = step, record
        self.workers.files_read.update(read.name for read in record.reads if read.kind in CONTENTS)
        return Done(self.cache.files(step.key), record.files)

    def settle(self, work: Callable[[], Result]) -> Result:
        """Repeat the work for as long as a report has read a file before another wrote it."""
        result = work()
        for _ in self._records:
            if not any(h.is_outdated(self.workers.environment) for h in self._handovers()):
                break
            self._freshness.forget()
            result = work()
        for handover in self._handovers():
            self._check(handover)
        return result

    def refuse_reads_of(self, published: Iterable[Path]) -> None:
        files = set(map(str, published))
        for step, record in self._records.values():
            if not (step.job.runs_users_code and step.subject):
                continue
            for read in record.reads:
                if read.kind == "file" and os.path.realpath(read.name) in files:
                    raise InputError(
                        f"{step.subject} reads {self._freshness.shown(read.name)}, which this "
                        "build publishes, so it would be a build behind. Name the report that it "
                        "comes from under `uses` instead."
                    )

    @contextmanager
    def leaving_outputs_alone(self) -> Iterator[None]:
        """Afterwards, the files that experiments have written are as they were."""
        self._originals = self.cache.make(self.cache.folder / "originals")
        try:
            yield
        finally:
            self.workers.stop()
            restore_originals(self._originals)

    def _change(self, step: Step, record: Record, arguments: dict[str, str]) -> str:
        has_just_run = step.key in self._performed
        if self.force and not has_just_run:
            return "of --force"
        if change := self._freshness.change(record, arguments, has_just_run):
            return change
        return "" if self.cache.is_whole(step.key, record) else "its cached files are damaged"

    def _perform(self, step: Step, arguments: dict[str, str]) -> Record:
        workspace = self.cache.new_workspace()
        outputs: dict[str, str] = {}
        if step.job.runs_users_code:
            with self._turns.take(workspace) as turn:
                error = self._work(step, workspace)
                trace = turn.final_trace = workspace.trace()
                outputs = keep_outputs(trace, self.workers.root, workspace.files / "written")
            if written := trace.written():
                self.workers.files_written.update(written)
                self._freshness.forget()
            if turn.was_disturbed(has_failed=bool(error)):
                self._turns.go_one_at_a_time()
                self.listener.printed(
                    step.subject, "Running again, alone: another report wrote the same file.\n"
                )
                return self._perform(step, arguments)
        else:
            error, trace = self._work(step, workspace), workspace.trace()
        if error:
            self._warn(step, trace.names("warning"))
            raise type(error)(f"{step.subject}: {error}".removeprefix(": "))
        record = self._record(step.job, arguments, trace, digests(workspace.files), outputs)
        self.cache.keep(step.key, workspace, record)
        self._performed.add(step.key)
        return record

    def _work(self, step: Step, workspace: Workspace) -> LabpressError | None:
        def warm_the_next() -> None:
            if imports := step.job.imports_to_come(self.workers.root):
                self.workers.warm(type(step.job), imports)
            for kind in dropwhile(lambda kind: kind.host != step.job.host, self.kinds):
                self.workers.warm(kind)

        def printed(text: str) -> None:
            if step.doing:
                self.listener.printed(step.subject, text)

        context = Context(
            root=self.workers.root,
            engine=self.workers.engine,
            log=workspace.log,
            calls=self.cache.top / "calls",
            started=self._started,
            is_forced=self.force,
            inputs=step.job.declared_inputs,
        )
        order = Order(step.job, context, self._originals)
        return self.workers.perform(order, workspace, warm_the_next, printed)

    def _record(
        self,
        job: Job,
        arguments: dict[str, str],
        trace: Trace,
        files: dict[str, str],
        outputs: dict[str, str],
    ) -> Record:
        reads = trace.reads(self.workers.environment)
        reasons = [
            f"{self._freshness.shown(f)} changed while it last ran"
            for f in trace.changed_meanwhile()
        ]
        if job.runs_users_code:
            reasons += trace.reasons_to_repeat(has_declared_inputs=job.declared_inputs is not None)
        else:
            reads = {
                read: state for read, state in reads.items() if read.kind not in _NOT_ABOUT_FILES
            }
        return Record(
            arguments, reads, next(iter(reasons), ""), trace.names("warning"), files, outputs
        )

    def _warn(self, step: Step, messages: list[str]) -> None:
        """What is not from users' code is often about the machine, so it is said once."""
        for message in messages:
            first_subject = self._warned.setdefault(message, step.subject)
            if step.job.runs_users_code or first_subject == step.subject:
                self.listener.warned(step.subject, message)

    def _handovers(self) -> Iterator[Handover]:
        return handovers((s.subject, record) for s, record in self._records.values() if s.subject)

    def _check(self, handover: Handover) -> None:
        file, writer = self._freshness.shown(handover.file), handover.writer
        start = f"{handover.reader} reads {file}, which {writer} writes"
        if handover.is_outdated(self.workers.environment):
            raise BuildError(f"{start}, and their results keep changing each other.")
        if handover.is_anothers:
            raise BuildError(
                f"{start}, but it no longer holds what {writer} wrote. Give each writer a file of "
                "its own, or delete this one to have it written again."
            )
