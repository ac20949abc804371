"""The job that writes a report's page."""

from dataclasses import dataclass, field
from pathlib import Path

from report.project.files import project_file
from report.project.settings import Settings
from report.workers.job import Job


@dataclass(frozen=True)
class WritePage(Job):
    host = "pages"
    name: str
    experiment: str
    template: str | None
    settings: Settings
    site_title: str
    results: Path
    is_handout: bool
    has_pdf: bool
    shows_solutions: bool = False
    """Even in the handout."""
    notebook: Path | None = None
    used: dict[str, Path] = field(default_factory=dict)
    """The results of the reports that this one uses, by their names."""
    pages: dict[str, str] = field(default_factory=dict)
    """The reports that this one may link to, each with its source, such as templates/a.md."""

    @property
    def template_name(self) -> str:
        usual = f"{self.experiment}.md"
        has_usual = project_file(f"templates/{usual}").is_file()
        return self.template or (usual if has_usual else "_results.md")

    @staticmethod
    def warm_up() -> None:
        from report.render.document.page import warm_up

        warm_up()

    def prepare(self) -> None:
        from report.render.document.page import PROSE
        from report.render.source.templates import sources

        sources.clear()
        PROSE.get_template(self.template_name)

    def perform(self, folder: Path) -> None:
        from report.render.document.page import write_report
        from report.render.source.templates import template_errors

        with template_errors():
            write_report(folder, self)
