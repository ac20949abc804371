"""The job that writes a report's page."""

from dataclasses import dataclass, field
from pathlib import Path

from report.project.files import project_file
from report.project.settings import Settings
from report.results import Json
from report.workers.job import Job


@dataclass(frozen=True)
class WritePage(Job):
    host = "pages"
    name: str
    experiment: str
    template: str | None
    settings: Settings
    results: Path
    is_handout: bool
    has_pdf: bool
    site: Settings = field(default_factory=Settings)
    shows_solutions: bool = False
    """Even in the handout, which still publishes no more results than the page shows."""
    is_unlisted: bool = False
    notebook: Path | None = None
    previous: Json | None = None
    """The date and the results of the edition before this one."""
    used: dict[str, Path | dict[str, Path]] = field(default_factory=dict)
    """The results of the reports that this one uses, by their names. A roster has one a row."""
    pages: dict[str, str] = field(default_factory=dict)
    """The reports that this one may link to, each with its source, such as templates/a.md."""

    @property
    def hides_solutions(self) -> bool:
        return self.is_handout and not self.shows_solutions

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
        from report.render.source.dialect import compile_ahead
        from report.render.source.templates import read_template

        compile_ahead(self.template_name)
        if self.settings.bibliography or "\nbibliography:" in read_template(self.template_name):
            import report.render.document.references  # noqa: F401

    def perform(self, folder: Path) -> None:
        from report.render.document.page import write_report
        from report.render.source.templates import template_errors

        with template_errors():
            if self.notebook and not self.template:
                from report.render.notebook.page import write_notebook

                write_notebook(folder, self)
            else:
                write_report(folder, self)
