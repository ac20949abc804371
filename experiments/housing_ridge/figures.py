"""The study's figures."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._shared.figures import (
    GREY,
    label_ends,
    log_axis,
    new_figure,
    plot_predicted,
    room_for,
    scatter,
    shorten,
)
from .comparison import Trial
from .ridge import PENALTIES
from .scale import Scale

COLOURS = {"Mean": GREY, "Baseline": "C1", "Log": "C4", "Tuned": "C0", "Boosting": "C2"}


def predictions(trial: Trial) -> Figure:
    figure, panels = new_figure(2, left=0.85, top=0.3, gap=0.35, sharey=True)
    for axes, model in zip(panels, ["Baseline", "Tuned"], strict=True):
        predicted, colour = trial.predictions[model], COLOURS[model]
        plot_predicted(axes, trial.held_out.y, predicted, trial.train.target, colour)
        axes.set_title(model, color=colour)
        axes.locator_params(axis="x", nbins=4)
    panels[1].set_ylabel("")
    return figure


def spread(errors: pd.DataFrame, measure: str) -> Figure:
    models = errors.drop(columns="Mean")
    figure, (axes,) = new_figure(height=1.9, left=0.85)
    for row, model in enumerate(models.columns):
        colour, values = COLOURS[model], models[model]
        axes.plot(values, np.full(len(values), row), "o", color=colour, alpha=0.6, mew=0, ms=6)
        axes.plot(values.mean(), row, "|", color=colour, markersize=15, mew=1.5)
    _name_rows(axes, list(models.columns))
    axes.set_xlabel(f"Validation {measure}")
    return figure


def penalty_curves(trial: Trial) -> Figure:
    figure, (axes,) = new_figure(height=2.4, right=0.85)
    fits = [("First fit", trial.tuned.linear, "C5"), ("Final fit", trial.tuned.final, "C0")]
    for name, search, colour in fits:
        axes.plot(PENALTIES, search.errors, color=colour, label=name)
        axes.plot(search.penalty, search.errors.min(), "o", color=colour)
    axes.set(xlabel="Penalty λ", ylabel=f"Leave-one-out {trial.scale.measure}")
    log_axis(axes, "x")
    label_ends(axes)
    return figure


def residuals(trial: Trial) -> Figure:
    predicted, scale, margin = trial.predictions["Tuned"], trial.scale, trial.tuned.margin
    misses = scale.forward(trial.held_out.y) - scale.forward(predicted)
    figure, (axes,) = new_figure(height=2.4)
    axes.axhspan(-margin, margin, color=COLOURS["Tuned"], alpha=0.12, linewidth=0)
    axes.axhline(0, color=GREY, linewidth=0.8)
    scatter(axes, predicted, misses, COLOURS["Tuned"])
    axes.set_xlabel(f"Predicted {shorten(trial.train.target)}")
    axes.set_ylabel("Actual − predicted" + ("" if scale is Scale.RAW else ", in logs"))
    return figure


def effects(drivers: pd.DataFrame, target: str) -> Figure:
    steps = zip(drivers["feature"], drivers["from"], drivers["to"], strict=True)
    names = [f"{shorten(name, 20)}: {shorten(a, 12)} to {shorten(b, 12)}" for name, a, b in steps]
    figure, (axes,) = new_figure(height=0.8 + 0.19 * len(names), left=room_for(names), right=0.35)
    axes.barh(range(len(drivers)), drivers["change"], height=0.6, color=COLOURS["Tuned"])
    axes.axvline(0, color=GREY, linewidth=0.8)
    _name_rows(axes, names)
    axes.set_xlabel(f"Change in predicted {shorten(target)}")
    return figure


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
