"""The study's figures."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.polynomial.chebyshev import chebpts2

from .._shared.figures import GREY, label_ends, log_axis, new_figure, scatter, shorten
from .decomposition import predict_sets
from .polynomials import legendre_basis, rounding_error
from .study import Study

BIAS, VARIANCE, TOTAL, RAW, SCIKIT_LEARN = "C0", "C1", "C2", "C3", "C4"
POINTS_PER_TURN = 4
MOST_MARKED_DEGREES = 8


def fitted_curves(study: Study, x_name: str, y_name: str) -> Figure:
    """Every set's fit at the lowest, the best and the highest degree."""
    train, highest = study.train, len(study.degrees)
    degrees = sorted({1, study.best, highest})
    # Denser towards the ends, where polynomials turn fastest.
    grid = train.x.min() + np.ptp(train.x) * (1 + chebpts2(POINTS_PER_TURN * highest + 10)) / 2
    basis = legendre_basis(grid, train.x, max(fit.degree for fit in study.fits))
    curves = predict_sets(study.fits, basis)
    figure, panels = new_figure(len(degrees), left=0.85, top=0.3, gap=0.2, sharey=True)
    for axes, degree in zip(panels, degrees, strict=True):
        scatter(axes, study.test.x, study.test.y, GREY)
        colour = TOTAL if degree == study.best else BIAS if degree < study.best else VARIANCE
        axes.plot(grid, curves[:, :, degree - 1].T, color=colour, linewidth=0.6, alpha=0.8)
        title = f"Degree {degree}{' (best)' if degree == study.best else ''}"
        axes.set(title=title, xlabel=shorten(x_name))
        axes.locator_params(axis="x", nbins=3)
    low, high = np.quantile(curves[:, :, study.best - 1], [0.25, 0.75])
    low, high = min(low, study.test.y.min()), max(high, study.test.y.max())
    margin = 0.2 * (high - low) or 1
    panels[0].set(ylabel=shorten(y_name), ylim=(low - margin, high + margin))
    return figure


def tradeoff(study: Study, table: pd.DataFrame, y_name: str) -> Figure:
    figure, (axes,) = new_figure(height=3, right=1.15)
    floor = rounding_error(study.test.y)
    _by_degree(axes, table.mse.clip(floor), TOTAL, "Total error")
    _by_degree(axes, table.variance.clip(floor), VARIANCE, "Variance")
    _by_degree(axes, table.bias_squared.clip(floor), BIAS, "Bias²")
    _by_degree(axes, table.mean_bias_squared.clip(floor), BIAS, "(Mean |bias|)²", "--")
    _finish(axes, study.best, f"Squared error in {shorten(y_name)}")
    axes.axvline(study.best, color=GREY, linewidth=0.8, linestyle=":")
    axes.text(study.best, 1.01, "best", ha="center", transform=axes.get_xaxis_transform())
    return figure


def variance_and_theory(study: Study, table: pd.DataFrame, y_name: str) -> Figure:
    figure, (axes,) = new_figure(height=2.4, right=1.15)
    floor = rounding_error(study.test.y)
    _by_degree(axes, table.variance_corrected.clip(floor), VARIANCE, "Measured")
    if study.pooled.noise:
        _by_degree(axes, table.variance_theory, GREY, "σ²(d + 1)/n", "--")
    _finish(axes, study.best, f"Variance of {shorten(y_name, 16)}")
    return figure


def bases(study: Study, table: pd.DataFrame, y_name: str) -> Figure:
    figure, (axes,) = new_figure(height=2.4, right=1.7)
    floor = rounding_error(study.test.y) ** 0.5
    _by_degree(axes, table.bias_scikit_learn.clip(floor), SCIKIT_LEARN, "Raw, scikit-learn")
    _by_degree(axes, table.bias_raw.clip(floor), RAW, "Raw, machine precision")
    _by_degree(axes, table.bias.clip(floor), BIAS, "Legendre")
    _finish(axes, study.best, f"Bias in {shorten(y_name, 16)}")
    return figure


def winners(study: Study) -> Figure:
    figure, (axes,) = new_figure(height=1.8, right=1.15)
    degrees, wins = zip(*sorted(study.winners.items()), strict=True)
    axes.bar_label(axes.bar(degrees, wins, color=TOTAL), fontsize=8)
    _degree_axis(axes, len(study.degrees))
    axes.set(ylabel="Shuffles", yticks=[0, study.winners.total()])
    return figure


def _by_degree(axes: Axes, values: pd.Series, colour: str, label: str, style: str = "-") -> None:
    marker = "." if len(values) <= MOST_MARKED_DEGREES else ""
    axes.plot(np.arange(1, len(values) + 1), values, marker + style, color=colour, label=label)
    _degree_axis(axes, len(values))


def _degree_axis(axes: Axes, highest: int) -> None:
    axes.set(xlabel="Degree", xlim=(0.5, highest + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))


def _finish(axes: Axes, best: int, ylabel: str) -> None:
    values = np.array([line.get_ydata() for line in axes.lines])
    # Wild fits of high degree run off the top, so that they do not flatten the rest.
    top = min(np.nanmax(values), 1e4 * np.nanmax(values[:, :best]))
    axes.set(ylabel=ylabel, ylim=(np.nanmin(values) / 1.5, top * 1.5))
    log_axis(axes, "y")
    label_ends(axes)
