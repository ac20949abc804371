"""The jobs that make PDFs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from report.project.settings import Settings
from report.workers.job import Job

COMBINED = "all.pdf"


class _Print(Job):
    host = "pdfs"

    @staticmethod
    def warm_up() -> None:
        from report.render.pdf.pango import load_weasyprint

        load_weasyprint()
        from report.render.pdf.printing import warm_up

        warm_up()


@dataclass(frozen=True)
class MakePdf(_Print):
    """`url` is the address of the report's folder in the published site, if that is known."""

    name: str
    page: Path
    assets: Path
    url: str | None
    drawings: Path | None  # holds the still pictures of its interactive charts

    def perform(self, folder: Path) -> None:
        self.warm_up()
        from report.render.pdf.printing import write_report

        write_report(folder / f"{Path(self.name).name}.pdf", self)


@dataclass(frozen=True)
class CombinePdfs(_Print):
    """The reports are laid out again, since joining finished PDFs would lose their tags."""

    site: Settings
    parts: Sequence[MakePdf]

    def perform(self, folder: Path) -> None:
        self.warm_up()
        from report.render.pdf.printing import write_together

        write_together(folder / COMBINED, self.parts, self.site.public)
