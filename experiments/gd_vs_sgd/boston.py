"""What applies only to the Boston housing table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._shared.columns import matching
from .comparison import Comparison, compare

COLUMNS = "crim zn indus chas nox rm age dis rad tax ptratio black lstat medv"
ROWS, TOTAL_PRICE, PRICE_CAP = 506, 11_401.6, 50


def is_boston(frame: pd.DataFrame) -> bool:
    """Recognised by its columns and the total of its prices, whatever the file is called."""
    names = [matching(name, frame.columns) for name in COLUMNS.split()]
    if len(frame) != ROWS or None in names:
        return False
    return bool(np.isclose(pd.to_numeric(frame[names[-1]], errors="coerce").sum(), TOTAL_PRICE))


def caveats(fit: Comparison, names: list[str], target: str) -> dict[str, object]:
    """The cost of leaving `black` out, and the errors at the price cap."""
    design = fit.design
    found: dict[str, object] = {"prices": target.casefold() == "medv", "mse_without_black": None}
    if black := matching("black", names):
        keep = np.array([*names, ""]) != black
        without = replace(design, x=design.x * keep, x_test=design.x_test * keep)
        refit = compare(without, fit.settings)
        found["mse_without_black"] = refit.test_mse(refit.thetas["gd"])
    capped = design.y_test == PRICE_CAP
    squares = (design.y_test - design.x_test @ fit.thetas["gd"]) ** 2
    return found | {
        "capped": capped.sum() + (design.y == PRICE_CAP).sum(),
        "capped_in_test": capped.sum(),
        "capped_share_of_error": squares[capped].sum() / squares.sum(),
    }
