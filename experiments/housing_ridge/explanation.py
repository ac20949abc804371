"""What the baseline's steps did, where the tuned model misses, and what moves its predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._shared.features import GAP, Features, Floats
from .._shared.figures import sample
from .comparison import Trial
from .levels import Levels, tally

SHOWN = 10
COMMON_LEVEL = 0.02
PROBED_ROWS = 50


def recipe(trial: Trial) -> dict[str, object]:
    """The counts and names behind the table of the baseline's steps."""
    model, features = trial.baseline, trial.train.features
    return {
        "sparse": [features.names[position] for position in model.sparse],
        "flat": [features.names[position] for position in model.flat],
        "categories": len(features.levels) - (model.sparse >= len(features.number_names)).sum(),
        "columns": len(model.kept),
        "outliers": model.outliers,
        "zero_fills": model.gaps[model.fills == 0].sum(),
        "other_fills": model.gaps[model.fills != 0].sum(),
        "undefined": trial.scale.undefined(trial.predictions["Baseline"]).sum(),
    }


def worst_misses(trial: Trial, rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of a forecast, with the share of the squared error that each one holds."""
    actual, predicted = trial.scale.forward(rows[["actual", "predicted"]].to_numpy().T)
    squares = (actual - predicted) ** 2
    ranked = rows.assign(share=squares / (squares.sum() or 1))
    return ranked.nlargest(min(SHOWN, 1 + len(rows) // 10), "share").reset_index(drop=True)


def drivers(trial: Trial) -> pd.DataFrame:
    """The median change in prediction as one feature goes from low to high, the rest held still."""
    features = trial.train.features
    rows, tallies = features[sample(len(features), PROBED_ROWS)], tally(features, trial.train.y)
    found = []
    for position in np.argsort(-trial.tuned.relevance, kind="stable")[:SHOWN]:
        ends = _ends(features, tallies, position)
        if len(ends) < 2:
            continue
        before, after = (
            trial.scale.back(trial.tuned.predict(_with_value(rows, position, end))) for end in ends
        )
        percent = np.median(after / before) - 1 if before.min() > 0 else np.nan
        found.append((features.names[position], *ends.values(), np.median(after - before), percent))
    table = pd.DataFrame(found, columns=["feature", "from", "to", "change", "relative_change"])
    return table.sort_values("change", key=abs, ascending=False, kind="stable", ignore_index=True)


def _ends(features: Features, tallies: list[Levels], position: int) -> dict[float, str]:
    """A low and a high value of the feature, with their names. A constant has fewer."""
    category = position - len(features.number_names)
    if category < 0:
        return {value: _plain(value) for value in _number_ends(features.numbers[:, position])}
    counts, names = tallies[category].counts, [*features.levels[category], "(empty)"]
    enough = np.clip(np.sort(counts)[-2], 1, max(1, COMMON_LEVEL * len(features)))
    common = np.flatnonzero(counts >= enough)
    ordered = common[np.argsort(tallies[category].shrunken_means[common], kind="stable")]
    return {code if code < len(names) - 1 else GAP: names[code] for code in ordered[[0, -1]]}


def _number_ends(values: Floats) -> Floats:
    known = values[~np.isnan(values)]
    if not len(known):
        return known
    deciles = np.quantile(known, [0.1, 0.9], method="nearest")
    return deciles if np.ptp(deciles) else np.array([known.min(), known.max()])


def _with_value(features: Features, position: int, value: float) -> Features:
    cells = np.column_stack([features.numbers, features.codes]).astype(float)
    cells[:, position] = value
    numbers, codes = np.hsplit(cells, [len(features.number_names)])
    return replace(features, numbers=numbers, codes=codes.astype(int))


def _plain(value: float) -> str:
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.5g}"
