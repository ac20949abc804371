"""Plotly's and Vega's own engines, from their installed packages: for the page, and for paper."""

import asyncio
import json
from importlib import import_module
from pathlib import Path
from typing import Any

from report.errors import BuildError, InputError
from report.render.exhibits.jobs import chart_libraries, charts_in, drawing_of
from report.results import Json, write_file
from report.tracking.recorder import recorder

# exhibits.css sets the drawings at this many dots to the pixel.
SCALE = 3
PLOTLY_SIZE = {"width": 680, "height": 420}
_LONGEST_REASON = 300


def copy_scripts(folder: Path, libraries: tuple[str, ...]) -> None:
    if "plotly" in libraries:
        write_file(folder, "charts/plotly.js", _library("plotly.offline").get_plotlyjs())
    if "vega" in libraries:
        converter = _library("vl_convert")
        with recorder.paused():
            write_file(folder, "charts/vega.js", converter.javascript_bundle())


def draw_charts(folder: Path, page: Path) -> None:
    specs = {file: json.loads((page / file).read_bytes()) for file in charts_in(page)}
    plotly = {file: spec for file, spec in specs.items() if chart_libraries([file]) == ("plotly",)}
    drawings = {file: _draw_vega(file, spec) for file, spec in specs.items() if file not in plotly}
    if plotly:
        kaleido = _library("kaleido")
        with recorder.paused():  # the browser that it starts is given the charts, and no more
            drawings |= asyncio.run(_draw_plotly(kaleido, plotly))
    for file, drawing in drawings.items():
        write_file(folder, drawing_of(file), drawing)


def _draw_vega(file: str, spec: Json) -> bytes:
    converter = _library("vl_convert")
    is_lite = "/vega/" not in spec.get("$schema", "")
    draw = converter.vegalite_to_png if is_lite else converter.vega_to_png
    try:
        return bytes(draw(spec, scale=SCALE, allowed_base_urls=[]))
    except ValueError as error:
        raise _undrawable(file, error) from None


async def _draw_plotly(kaleido: Any, specs: dict[str, Json]) -> dict[str, bytes]:
    try:
        browser = kaleido.Kaleido(mathjax=False)
        await browser.open()
    except Exception as error:
        raise BuildError(
            "Plotly draws its charts for a PDF with Chrome or Chromium, which did not start: "
            f"{_first_line(error)} Install one, or run plotly_get_chrome, or build with --no-pdf."
        ) from None
    drawings = {}
    try:
        for file, spec in specs.items():
            size = {side: spec.get("layout", {}).get(side) or n for side, n in PLOTLY_SIZE.items()}
            drawings[file] = await browser.calc_fig(spec, {"format": "png", "scale": SCALE, **size})
    except Exception as error:
        raise _undrawable(file, error) from None
    finally:
        await browser.close()
    return drawings


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(f'Charts need {name}. Run: pip install "labpress[charts]"') from None


def _undrawable(file: str, error: Exception) -> BuildError:
    reason = " ".join(str(error).split())[:_LONGEST_REASON]
    return BuildError(f"{file} cannot be drawn for the PDF: {reason}")


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") + "."
