"""Figures with fixed margins and literal text, and the plots that every regression needs."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator, ScalarFormatter

from .features import Floats, Integers
from .wording import GROUPED_FROM, number, power_of_ten

WIDTH = 6.3
GREY = "C6"
_LINE_HEIGHT, _CHARACTER_WIDTH = 0.15, 0.065
MOST_POINTS, _CROWD, _MOST_VECTOR_DOTS = 2_000, 300, 50
_PLAIN_TICKS = (1e-4, 5e6)  # an axis that reaches past these is written in powers of ten


class _LiteralFigure(Figure):
    def draw(self, renderer: RendererBase) -> None:
        # Tick labels are made late, so only now can all text be reached.
        for text in self.findobj(Text):
            text.set_parse_math(False)
        super().draw(renderer)


class _GroupedTicks(ScalarFormatter):
    def format_ticks(self, values: list[float]) -> list[str]:
        labels = super().format_ticks(values)
        low, high = sorted(self.axis.get_view_interval()) if self.axis else (-np.inf, np.inf)
        largest = max((abs(value) for value in values if low <= value <= high), default=0)
        if self.get_offset() or largest < GROUPED_FROM:
            return labels
        return [re.sub(r"(?<![.\d])\d+", lambda whole: f"{int(whole[0]):,}", x) for x in labels]


def new_figure(
    panels: int = 1,
    *,
    height: float = 2.7,
    left: float = 0.75,
    right: float = 0.2,
    top: float = 0.2,
    bottom: float = 0.48,
    gap: float = 0.8,
    sharey: bool = False,
) -> tuple[Figure, list[Axes]]:
    """A figure and its row of axes. Sizes are in inches."""
    figure = _LiteralFigure(figsize=(WIDTH, height), layout="none")  # type: ignore[arg-type]
    width = (WIDTH - left - right - gap * (panels - 1)) / panels
    row: list[Axes] = []
    for panel in range(panels):
        start = left + panel * (width + gap)
        box = (start / WIDTH, bottom / height, width / WIDTH, 1 - (top + bottom) / height)
        axes = figure.add_axes(box, sharey=row[0] if sharey and row else None)
        axes.locator_params(nbins=5)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(_GroupedTicks())
            axis.isDefault_majfmt = True  # so that names or dates on the axis replace it
        if sharey and row:
            axes.tick_params(labelleft=False)
        row.append(axes)
    return figure, row


def log_axis(axes: Axes, which: Literal["x", "y"]) -> None:
    """A log scale with few, plain ticks. Call it once the data are drawn and limits set."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = sorted(axis.get_view_interval())
    if high > 3 * low:
        steps = (1,) if high > 100 * low else (1, 2, 5)
        axis.set_major_locator(LogLocator(subs=steps, numticks=5 if which == "x" else 6))
    else:
        axis.set_major_locator(LogLocator(subs="all"))
    smallest, largest = _PLAIN_TICKS
    written = number if smallest < low and high < largest else power_of_ten
    axis.set_major_formatter(FuncFormatter(lambda value, _: written(value)))
    axis.set_minor_locator(NullLocator())


def label_ends(axes: Axes, lines: Sequence[Line2D] | None = None) -> None:
    """Write each line's label in the right margin, level with its end. Call it last."""
    named = [line for line in lines or axes.lines if not str(line.get_label()).startswith("_")]
    low, high = axes.get_ylim()
    to_fraction = axes.transScale + axes.transLimits
    ends = []
    for line in named:
        y = np.asarray(line.get_ydata(), float)
        last = np.clip(y[np.isfinite(y)][-1], low, high) if np.isfinite(y).any() else low
        ends.append(to_fraction.transform((axes.get_xlim()[1], last))[1])
    spacing = _LINE_HEIGHT * axes.figure.dpi / axes.bbox.height
    for line, level in zip(named, _spread(np.array(ends), spacing), strict=True):
        label, colour = str(line.get_label()), line.get_color()
        axes.text(1.015, level, label, color=colour, va="center", transform=axes.transAxes)


def shorten(name: str, most: int = 24) -> str:
    """Cuts the middle, because long names often differ only at their ends."""
    name, tail = " ".join(name.split()), most // 3
    return name if len(name) <= most else f"{name[: most - tail - 1]}…{name[-tail:]}"


def room_for(labels: Sequence[str]) -> float:
    """The margin, in inches, that tick labels need."""
    return 0.3 + _CHARACTER_WIDTH * max(map(len, labels), default=0)


def sample(rows: int, most: int = MOST_POINTS) -> Integers:
    """Positions of at most so many rows, the same on every run."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, most), replace=False))


def scatter(axes: Axes, x: Floats, y: Floats, colour: str = "C0") -> None:
    shown = sample(len(x))
    opacity = 0.7 if len(shown) < _CROWD else 0.35
    (dots,) = axes.plot(x[shown], y[shown], "o", color=colour, alpha=opacity, markersize=3, mew=0)
    dots.set_rasterized(len(shown) > _MOST_VECTOR_DOTS)


def plot_predicted(
    axes: Axes, actual: Floats, predicted: Floats, target: str, colour: str = "C0"
) -> None:
    span = [actual.min(), actual.max()]
    axes.plot(span, span, color=GREY, linewidth=0.8)
    scatter(axes, actual, predicted, colour)
    axes.set(xlabel=f"Actual {shorten(target)}", ylabel=f"Predicted {shorten(target)}")


def plot_residuals(
    axes: Axes, actual: Floats, predicted: Floats, target: str, colour: str = "C0"
) -> None:
    axes.axhline(0, color=GREY, linewidth=0.8)
    scatter(axes, predicted, actual - predicted, colour)
    axes.set(xlabel=f"Predicted {shorten(target)}", ylabel="Actual − predicted")


def _spread(levels: Floats, spacing: float) -> Floats:
    """Levels in the same order, at least `spacing` apart and at most 1."""
    order = np.argsort(levels, kind="stable")
    steps = spacing * np.arange(len(levels))
    raised = np.maximum.accumulate(levels[order] - steps) + steps
    spread = np.empty(len(levels))
    spread[order] = np.minimum(raised, 1 - steps[::-1])
    return spread
