"""The study's figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from .._shared.features import Floats
from .._shared.figures import (
    GREY,
    label_ends,
    log_axis,
    new_figure,
    plot_predicted,
    plot_residuals,
    room_for,
    shorten,
)
from .._shared.wording import number
from . import method, trials
from .comparison import Comparison

GD, SGD, EXACT, DIVERGING = "C0", "C1", "C2", "C3"
MOST_FEATURES = 15
CONTOUR_STEPS = {0.1: 40, 0.9: 40, 1.05: 12}  # by share of the stability limit
FLAT_AND_STEEP = np.array([0.8, 0.3])  # the parts of the first error
RING_SIZES = np.linspace(0.2, 1.2, 6)
FLATTEST = 100  # a contour any longer for its width looks like two straight lines anyway
FLOOR = 1e-16  # of the starting excess loss; what lies below is mostly rounding


def loss_curves(fit: Comparison, sgd_path: dict[int, Floats]) -> Figure:
    figure, (left, right) = new_figure(2, left=0.85, gap=0.9)
    exact = fit.thetas["exact"]
    ridge = fit.settings.penalty * float(exact[:-1] @ exact[:-1])
    minimum = method.mse(fit.design.x, fit.design.y, exact) + ridge
    floor = FLOOR * fit.design.y.var()
    left.axhline(minimum, color=EXACT, linewidth=0.9, linestyle="--", label="Exact minimum")
    for name, path, colour in [("GD", fit.descent.path, GD), ("SGD", sgd_path, SGD)]:
        excess = fit.excess(np.array(list(path.values())))
        style = {"color": colour, "label": name, "marker": "o", "markevery": [-1]}
        left.plot(list(path), minimum + excess)[0].set(**style)
        right.plot(list(path), np.maximum(excess, floor))[0].set(**style)
    left.set(xlabel="Steps (GD) or passes (SGD)", ylabel="Training loss")
    right.set(xlabel="Steps (GD) or passes (SGD)", ylabel="Loss above the minimum")
    left.legend(loc="upper right")
    log_axis(left, "x")
    log_axis(right, "x")
    log_axis(right, "y")
    return figure


def rate_sweep(fit: Comparison, excess: Floats) -> Figure:
    figure, (left, right) = new_figure(2, height=2.3, gap=1.0, sharey=True)
    excess, rates = np.maximum(excess, FLOOR), fit.limit * trials.SHARES_OF_LIMIT
    for share, colour in [(0.01, GREY), (0.1, "C5"), (0.9, GD), (1.02, DIVERGING)]:
        column = list(trials.SHARES_OF_LIMIT).index(share)
        left.plot(excess[:, column], color=colour, label=f"η = {number(rates[column])}")
    left.set(xlabel="Step", ylabel="Excess loss (1 at the start)")
    left.set(xlim=(0, trials.SWEEP_STEPS), ylim=(excess.min() / 3, 1e4))
    right.plot(rates, excess[-1], "o-", color=GD, markersize=3)
    right.axvline(fit.limit, color=DIVERGING, linewidth=0.9, linestyle="--")
    right.text(
        0.97 * fit.limit, 5e3, f"Limit {number(fit.limit)}", color=DIVERGING, ha="right", va="top"
    )
    right.set(xlabel=f"Learning rate η, after {trials.SWEEP_STEPS} steps")
    log_axis(left, "y")
    label_ends(left)
    return figure


def contour_paths(fit: Comparison, names: list[str]) -> Figure:
    """Descents on the two columns most correlated with the target, or on the only one and b."""
    used = fit.design.used
    pair = [*used[np.argsort(-abs(fit.moment[used]), kind="stable")], -1][:2]
    gram, moment = fit.gram[np.ix_(pair, pair)], fit.moment[pair]
    best = np.linalg.lstsq(gram, moment)[0]
    rates = method.stability_limit(gram) * np.array(list(CONTOUR_STEPS))
    # From zero, the error can lie all along the steepest direction, and the zigzag on one line.
    start = best + np.linalg.norm(best) * np.linalg.eigh(gram)[1] @ FLAT_AND_STEEP
    thetas = start + trials.first_steps(
        gram, moment - gram @ start, rates, max(CONTOUR_STEPS.values())
    )
    paths = [thetas[: steps + 1, panel] for panel, steps in enumerate(CONTOUR_STEPS.values())]

    figure, panels = new_figure(3, height=2.35, left=0.8, right=0.1, gap=0.2, top=0.3, sharey=True)
    points = np.vstack([*paths, best])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    shape = np.array([panels[0].bbox.width / panels[0].bbox.height, 1])
    reach = 0.58 * ((np.ptp(points, axis=0) / shape).max() or 1) * shape
    (left, bottom), (right, top) = middle - reach, middle + reach
    rings = _contours(gram, best, float(reach.max()))
    labels = ["Intercept" if i == -1 else f"Weight of {shorten(names[i], 16)}" for i in pair]
    for axes, share, path in zip(panels, CONTOUR_STEPS, paths, strict=True):
        axes.add_artist(PathPatch(rings, fill=False, edgecolor=GREY, linewidth=0.5))
        colour = GD if share < 1 else DIVERGING
        axes.plot(*path.T, color=colour, linewidth=0.9)
        axes.plot(*path[-1], "o", color=colour, markersize=3.5)
        axes.plot(*best, "x", color=EXACT, markersize=7, markeredgewidth=1.5)
        axes.set(title=f"η at {share:.0%} of the limit", xlabel=labels[0])
        axes.set(xlim=(left, right), ylim=(bottom, top))
        axes.locator_params(nbins=3)
    panels[0].set(ylabel=labels[1])
    return figure


def _contours(gram: Floats, best: Floats, reach: float) -> Path:
    """Ellipses of equal loss, evenly spaced in the steepest direction."""
    eigenvalues, basis = np.linalg.eigh(gram)
    widths = np.sqrt(eigenvalues[-1] / np.maximum(eigenvalues, eigenvalues[-1] / FLATTEST**2))
    circle = Path.unit_circle()
    rings = [best + size * reach * (circle.vertices * widths) @ basis.T for size in RING_SIZES]
    return Path.make_compound_path(*(Path(ring, circle.codes) for ring in rings))


def predicted_and_residuals(predictions: pd.DataFrame, target: str) -> Figure:
    figure, (left, right) = new_figure(2, height=2.3, left=0.85, gap=0.9)
    actual, predicted = predictions["actual"].to_numpy(), predictions["gd"].to_numpy()
    plot_predicted(left, actual, predicted, target, GD)
    plot_residuals(right, actual, predicted, target, GD)
    return figure


def weights(effects: pd.DataFrame, target: str) -> Figure:
    shown = effects.head(MOST_FEATURES)
    names, places = [shorten(name) for name in shown["feature"]], np.arange(len(shown))
    figure, (axes,) = new_figure(height=0.95 + 0.16 * len(shown), left=room_for(names), top=0.35)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.plot(shown["exact"], places, "|", color=EXACT, markersize=11, mew=1.6, label="Exact")
    axes.plot(shown["gd"], places, "o", color=GD, label="GD")
    axes.plot(shown["sgd"], places, "D", color=SGD, fillstyle="none", label="SGD")
    axes.set_yticks(places, names)
    axes.set_ylim(len(shown) - 0.4, -0.6)
    axes.set_xlabel(f"Change in {shorten(target)} per standard deviation")
    axes.grid(axis="y")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)
    return figure


def penalty_curves(errors: pd.DataFrame, paths: Floats) -> Figure:
    figure, (left, right) = new_figure(2, left=0.85, gap=1.35)
    left.plot(errors["penalty"], errors["train_mse"], color=GREY, label="Training")
    left.plot(errors["penalty"], errors["test_mse"], color=EXACT, label="Test")
    largest = np.argsort(-abs(paths).max(axis=0))[:MOST_FEATURES]
    right.plot(errors["penalty"], paths[:, largest], color=EXACT, linewidth=0.8)
    for axes, label in [(left, "MSE"), (right, "Weight")]:
        axes.set(xlabel="Penalty λ", ylabel=label, xmargin=0)
        log_axis(axes, "x")
    label_ends(left)
    return figure


def split_differences(differences: Floats, interval: trials.Interval) -> Figure:
    figure, (axes,) = new_figure(height=1.8, left=1.45)
    axes.axvline(0, color=GREY, linewidth=0.8)
    jitter = np.linspace(-0.25, 0.25, len(differences))
    axes.plot(differences, 2 + jitter, "o", color=GREY, markersize=3)
    for place, margin in [(1, interval.margin), (0, interval.naive_margin)]:
        ends = interval.mean + margin * np.array([-1, 0, 1])
        axes.plot(ends, [place] * 3, "o-", color="C3" if place else GREY, markevery=[1])
    axes.set_yticks([2, 1, 0], ["Each split", "Corrected interval", "Naive interval"])
    axes.set(xlabel="Test MSE of GD minus that of SGD", ylim=(-0.5, 2.5))
    return figure
