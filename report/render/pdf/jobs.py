"""The job that makes a PDF."""

from dataclasses import dataclass
from pathlib import Path

from report.workers.job import Job


@dataclass(frozen=True)
class MakePdf(Job):
    host = "pdfs"
    name: str
    page: Path
    assets: Path

    @staticmethod
    def warm_up() -> None:
        from report.render.pdf import printing, shortcuts  # noqa: F401

        shortcuts.weasyprint()

    def perform(self, folder: Path) -> None:
        from report.render.pdf.printing import write_pdf

        write_pdf(folder, self.name, self.page, self.assets)
