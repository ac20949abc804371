"""Running a step, or finding that its last result still holds."""

import os
import pickle
import shutil
import signal
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed, wait
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import TypeVar

from report.cache.store import Cache, Record, digests
from report.errors import BuildError, LabpressError
from report.project.files import ENGINE, short_name
from report.tracking.fingerprints import (
    Read,
    digest,
    explain,
    file_digest,
    fingerprint,
    value_digest,
)
from report.workers.job import Job, Outcome
from report.workers.pool import Workers

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Step:
    """A job, its place in the cache, and the report that it is for, if it is for one."""

    slot: str
    job: Job
    subject: str = ""
    doing: str = ""


@dataclass(frozen=True)
class Done:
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
        self._engine = _engine_fingerprint(self.workers.root)
        self._seen: dict[Read, str] = {}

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
        arguments = {name: value_digest(value) for name, value in vars(step.job).items()}
        arguments = {"labpress, Python or the project's folder": self._engine} | arguments
        record = self.cache.record(step.slot)
        because = self._change(step, record, arguments) if record else "it is not in the cache"
        if because or not record:
            self.listener.started(step, because)
            record = self._perform(step, arguments)
        self.workers.files_read.update(name for kind, name, _ in record.reads if kind == "file")
        for message in record.warnings if step.doing else []:
            self.listener.warned(step.subject, message)
        return Done(self.cache.files(step.slot), record.files)

    def _change(self, step: Step, record: Record, arguments: dict[str, str]) -> str:
        if self.force:
            return "of --force"
        for name, now in arguments.items():
            if record.arguments.get(name) != now:
                return f"{'' if ' ' in name else 'its '}{name} changed"
        if record.doubt:
            return f"it {record.doubt}, so its inputs cannot be tracked"
        for kind, name, then in record.reads:
            if self._now(read := Read(kind, name)) != then:
                is_cached = Path(name).is_relative_to(self.cache.folder)
                shown = Path(name).name if is_cached else short_name(Path(name), self.workers.root)
                return explain(read, shown)
        return "" if self.cache.is_whole(step.slot, record) else "its cached files are damaged"

    def _now(self, read: Read) -> str:
        # Other steps rewrite the cache during a build, so nothing in it is remembered.
        if read not in self._seen or read.name.startswith(str(self.cache.folder)):
            self._seen[read] = fingerprint(read, self.workers.environment)
        return self._seen[read]

    def _perform(self, step: Step, arguments: dict[str, str]) -> Record:
        desk = self.cache.new_desk()
        (desk / "job").write_bytes(pickle.dumps(step.job))
        (desk / "log").touch()
        running = self.workers.submit(type(step.job), desk)
        for kind in dropwhile(lambda kind: kind.host != step.job.host, self.kinds):
            self.workers.warm(kind)
        status = self._follow(step, running, desk / "log")
        try:
            if status or not (desk / "outcome").exists():
                raise _crash(status, desk)
            outcome: Outcome = pickle.loads((desk / "outcome").read_bytes())
            if outcome.error:
                for message in outcome.warnings:
                    self.listener.warned(step.subject, message)
                raise outcome.error
        except LabpressError as error:
            raise type(error)(f"{step.subject}: {error}".removeprefix(": ")) from None
        reads = [[*read, state] for read, state in outcome.reads.items()]
        record = Record(arguments, reads, outcome.doubt, outcome.warnings, digests(desk / "files"))
        self.cache.keep(step.slot, desk, record)
        return record

    def _follow(self, step: Step, running: Future[int], log: Path) -> int:
        """Pass on what the job prints until it ends."""
        with log.open(encoding="utf-8", errors="replace") as file:
            ended = False
            while not ended:
                ended = bool(wait([running], timeout=0.5).done)
                if step.doing and (text := file.read()):
                    self.listener.printed(step.subject, text)
        return running.result()


def _crash(status: int, desk: Path) -> BuildError:
    if shutil.disk_usage(desk).free < 2**20:
        return BuildError("No space left on device.")
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    hint = " It may have run out of memory." if status == -9 else ""
    log = (desk / "log").read_text("utf-8", errors="replace")[-4000:]
    message = f"The worker process ended before its work was done ({cause}).{hint}\n{log}"
    return BuildError(message.rstrip())


def _engine_fingerprint(root: Path) -> str:
    files = sorted([*ENGINE.glob("*.py"), *ENGINE.glob("[!b]*/**/*.py")])
    python = [sys.version, sys.prefix, os.environ.get("PYTHONPATH")]
    return digest(repr([root, python, *map(file_digest, files)]))
