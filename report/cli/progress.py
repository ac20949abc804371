"""What the command says while it works."""

import sys
from typing import TYPE_CHECKING, Self, TextIO

from report.api import Echo
from report.cache.runner import Step

if TYPE_CHECKING:
    from rich.progress import Progress as Bar


class Progress(Echo):
    """Says why each report is rebuilt. When quiet, it holds its words back until a failure."""

    def __init__(self, is_quiet: bool) -> None:
        super().__init__()
        self._held: list[str] | None = [] if is_quiet else None
        self._bar: Bar | None = None
        self.planned(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._stop_bar()
        if failure and self._held:
            sys.stderr.write("".join(self._held))

    def say(self, line: str) -> None:
        self._stop_bar()
        self._tell(line, sys.stdout)

    def waiting(self) -> None:
        self._tell("Waiting for another build to finish.", sys.stdout)

    def planned(self, reports: int) -> None:
        super().planned(reports)
        self._total, self._finished = reports, 0
        self._doing: dict[str, str] = {}

    def started(self, step: Step, because: str) -> None:
        with self._lock:
            if step.subject:
                if step.subject not in self._doing:
                    self._tell(f"{step.subject}: {step.doing}, because {because}", sys.stdout)
                self._doing[step.subject] = step.doing
            self._draw_bar()

    def finished(self, report: str) -> None:
        with self._lock:
            self._finished += 1
            if self._doing.pop(report, None):
                self._tell(f"{report}: done ({self._finished} of {self._total})", sys.stdout)
                self._draw_bar()

    def _write(self, text: str, stream: TextIO) -> None:
        with self._lock:
            if self._held is not None:
                self._held.append(text)
            elif self._bar and text.endswith("\n"):
                self._bar.console.out(text.removesuffix("\n"), highlight=False)
            else:
                self._stop_bar()  # which would draw over an unfinished line, such as a prompt
                super()._write(text, stream)

    def _draw_bar(self) -> None:
        is_watched = self._held is None and sys.stdout.isatty() and sys.stderr.isatty()
        if not is_watched or self._unfinished_line is not None:
            return
        if not self._bar:
            from rich import progress

            clock, text = (
                progress.TimeElapsedColumn(),
                progress.TextColumn("{task.description}", markup=False),
            )
            self._bar = progress.Progress(
                progress.BarColumn(20),
                clock,
                text,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._bar.add_task("")
            self._bar.start()
        doing = "; ".join(f"{name}: {doing}" for name, doing in self._doing.items())
        self._bar.update(
            self._bar.task_ids[0],
            description=doing,
            completed=self._finished,
            total=self._total or None,
        )

    def _stop_bar(self) -> None:
        with self._lock:
            if self._bar:
                self._bar.stop()
            self._bar = None
