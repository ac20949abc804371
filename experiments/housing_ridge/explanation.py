"""What the baseline's steps did, where the tuned model misses, and what moves its predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._shared.features import GAP, Features, Floats
from .._shared.figures import sample
from .._shared.wording import number
from .comparison import Trial
from .levels import Levels, tally

SHOWN_MISSES, SHOWN_DRIVERS = 5, 10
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
    return ranked.nlargest(min(SHOWN_MISSES, 1 + len(rows) // 10), "share").reset_index(drop=True)


def drivers(trial: Trial) -> pd.DataFrame:
    """The median change in prediction as one feature goes from low to high, the rest held still."""
    features = trial.train.features
    rows, tallies = features[sample(len(features), PROBED_ROWS)], tally(features, trial.train.y)
    found = []
    ranked = np.argsort(-trial.tuned.relevance, kind="stable")
    subject = trial.train.dependence.subject_name  # says whose row it is, not what drives it
    for position in [k for k in ranked if features.names[k] != subject][:SHOWN_DRIVERS]:
        ends = _ends(features, tallies, position)
        if len(ends) < 2:
            continue
        probes = _with_values(rows, position, list(ends))
        before, after = trial.scale.back(trial.tuned.predict(probes)).reshape(2, -1)
        percent = np.median(after / before) - 1 if before.min() > 0 else np.nan
        found.append((features.names[position], *ends.values(), np.median(after - before), percent))
    table = pd.DataFrame(found, columns=["feature", "from", "to", "change", "relative_change"])
    return table.sort_values("change", key=abs, ascending=False, kind="stable", ignore_index=True)


def _ends(features: Features, tallies: list[Levels], position: int) -> dict[float, str]:
    """A low and a high value of the feature, with their names. A constant has fewer."""
    category = position - len(features.number_names)
    if category < 0:
        return {value: number(value, 5) for value in _number_ends(features.numbers[:, position])}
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


def _with_values(features: Features, position: int, values: list[float]) -> Features:
    """All the rows with the first value, then with the next."""
    cells = np.tile(np.column_stack([features.numbers, features.codes]), (len(values), 1))
    cells[:, position] = np.repeat(values, len(features))
    numbers, codes = np.hsplit(cells, [len(features.number_names)])
    return replace(features, numbers=numbers, codes=codes.astype(int))
