"""Every model fitted to one split, and scored on the rows held out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._shared.features import Floats
from .._shared.tables import Table, split
from .baseline import Baseline, fit_baseline
from .scale import Scale
from .tuned import Tuned, fit_tuned
from .yardstick import boost


@dataclass(frozen=True)
class Trial:
    train: Table
    held_out: Table
    scale: Scale
    baseline: Baseline
    tuned: Tuned
    predictions: dict[str, Floats]

    def error(self, model: str) -> float:
        predicted = self.predictions[model]
        usable = np.where(self.scale.undefined(predicted), self.train.y.min(), predicted)
        return self.scale.error(self.held_out.y, usable)

    def relative_error(self, model: str) -> float:
        if self.scale is not Scale.LOG:
            return np.nan
        return float(np.mean(np.abs(self.predictions[model] / self.held_out.y - 1)))


def run_trials(table: Table, share: float, epsilon: float, seed: int) -> list[Trial]:
    """One trial for each of a few splits. Scores on a large table vary less, so it gets fewer."""
    count = 4 if len(table) <= 10_000 else 3 if len(table) <= 50_000 else 2
    splits = [split(len(table), share, seed + k, "validation_size") for k in range(count)]
    return [_trial(table[train], table[rest], Scale.of(table.y), epsilon) for train, rest in splits]


def _trial(train: Table, held_out: Table, scale: Scale, epsilon: float) -> Trial:
    known, unseen, z = train.features, held_out.features, scale.forward(train.y)
    baseline, tuned = fit_baseline(known, train.y, epsilon), fit_tuned(known, z)
    predictions = {
        # On the scoring scale, or any log model would beat it on a skewed target.
        "Mean": scale.back(np.full(len(held_out), z.mean())),
        "Baseline": baseline.predict(unseen),
        "Log": scale.back(fit_baseline(known, z, epsilon).predict(unseen)),
        "Tuned": scale.back(tuned.predict(unseen)),
        "Boosting": scale.back(boost(known, z, unseen)),
    }
    if scale is Scale.RAW:
        del predictions["Log"]
    return Trial(train, held_out, scale, baseline, tuned, predictions)


def errors_by_split(trials: list[Trial]) -> pd.DataFrame:
    errors = [{model: trial.error(model) for model in trial.predictions} for trial in trials]
    return pd.DataFrame(errors, index=pd.RangeIndex(1, len(trials) + 1, name="split"))


def scores(first: Trial, errors: pd.DataFrame) -> pd.DataFrame:
    summary = errors.agg(["mean", "min", "max"]).T.reset_index(names="model")
    summary.insert(1, "error", summary["model"].map(first.error))
    summary.insert(2, "relative_error", summary["model"].map(first.relative_error))
    return summary


def forecast(tuned: Tuned, scale: Scale, table: Table) -> pd.DataFrame:
    """The tuned model's prediction and interval for each row, beside the truth where known."""
    z = tuned.predict(table.features)
    return pd.DataFrame(
        {
            "id": table.ids,
            "actual": table.y,
            "predicted": scale.back(z),
            "lower": scale.back(z - tuned.margin),
            "upper": scale.back(z + tuned.margin),
        }
    )


def coverage(rows: pd.DataFrame) -> float:
    return float(rows["actual"].between(rows["lower"], rows["upper"]).mean())
