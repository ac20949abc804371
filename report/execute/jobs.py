"""The jobs that import an experiment."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from report.execute.declaration import declaration_of
from report.execute.preloading import in_stages
from report.project.imports import first_imports
from report.workers.job import Imports, Job

if TYPE_CHECKING:
    from report.execute.signature import Signature


@dataclass(frozen=True)
class ExperimentJob(Job):
    host = "experiments"
    runs_users_code = True
    experiment: str

    @staticmethod
    def warm_up() -> None:
        from report.execute import running  # noqa: F401

    def imports(self, root: Path) -> tuple[Imports, ...]:
        return in_stages(first_imports(self.experiment, root))


@dataclass(frozen=True)
class SignatureJob(ExperimentJob):
    """Where it can, it runs none of the experiment's code, which may be slow or have effects."""

    def imports(self, root: Path) -> tuple[Imports, ...]:
        return () if declaration_of(self.experiment, root) else super().imports(root)

    def imports_to_come(self, root: Path) -> tuple[Imports, ...]:
        return super().imports(root)

    def signature(self) -> "Signature":
        from report.execute.loading import load_signature

        return load_signature(self.experiment)


@dataclass(frozen=True)
class Describe(SignatureJob):
    """Writes about.json."""

    def perform(self, folder: Path) -> None:
        from report.execute.running import describe

        describe(folder, self.signature())


@dataclass(frozen=True)
class CheckParameters(SignatureJob):
    """Writes urls.json. `params` holds each report's parameters under its name."""

    params: dict[str, dict[str, Any]]
    used: dict[str, tuple[str, ...]]

    def perform(self, folder: Path) -> None:
        from report.execute.running import check

        check(folder, self.signature(), self.params, self.used)


@dataclass(frozen=True)
class RunExperiment(ExperimentJob):
    """Writes results.json, with its tables and figures, and code.json."""

    params: dict[str, Any]
    downloads: dict[str, Path]
    used: dict[str, Path | dict[str, Path]]
    inputs: tuple[str, ...] | None

    def perform(self, folder: Path) -> None:
        from report.execute.loading import load
        from report.execute.results.saving import apply_style
        from report.execute.running import run
        from report.tracking.imports import when_imported

        when_imported("matplotlib", lambda _: apply_style())
        run(folder, lambda: load(self.experiment), self.params, self.downloads, self.used)
