"""The jobs that only a site with Plotly's or Altair's charts needs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from report.workers.job import Job

_CHART = re.compile(r"(?:^|/)figures/.*\.(plotly|vega)\.json$")


def chart_libraries(files: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({found[1] for file in files if (found := _CHART.search(file))}))


def charts_in(page: Path) -> list[str]:
    files = (file.relative_to(page).as_posix() for file in page.glob("figures/**/*.json"))
    return sorted(filter(_CHART.search, files))


def drawing_of(chart: str) -> str:
    return f"drawings/{chart.removeprefix('figures/')}.png"


@dataclass(frozen=True)
class CopyChartScripts(Job):
    """Writes charts/LIBRARY.js, among the assets."""

    host = "pages"
    libraries: tuple[str, ...]

    def perform(self, folder: Path) -> None:
        from report.render.exhibits.charts import copy_scripts

        copy_scripts(folder, self.libraries)


@dataclass(frozen=True)
class DrawCharts(Job):
    """Draws a page's charts for its PDF, apart from it, so that an edit of the prose draws none."""

    host = "pages"
    page: Path

    def perform(self, folder: Path) -> None:
        from report.render.exhibits.charts import draw_charts

        draw_charts(folder, self.page)
