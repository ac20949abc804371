"""An example to replace with your own work."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from report import read_table


def run(*, data: Path, x: str = "day", y: str = "height") -> dict[str, object]:
    """Fit a straight line to two columns of a table.

    Args:
        data: The table, as a file or a URL.
        x: The column to predict from.
        y: The column to predict.
    """
    table = read_table(data)[[x, y]].dropna()
    slope, intercept = fit_line(table[x], table[y])
    table["fitted"] = intercept + slope * table[x]

    figure = Figure()
    axes = figure.subplots()
    axes.plot(table[x], table[y], "o")
    axes.plot(table[x], table["fitted"])
    axes.set(xlabel=x, ylabel=y)
    return {"rows": len(table), "slope": slope, "readings": table, "line": figure}


def fit_line(x, y):
    """The slope and intercept that make the squared errors least."""
    slope = np.cov(x, y)[0, 1] / np.var(x, ddof=1)
    return slope, y.mean() - slope * x.mean()
