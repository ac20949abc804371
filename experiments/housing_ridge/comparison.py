"""Every model fitted to each split, and scored on the rows held out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .._shared.features import Floats, Integers
from .._shared.holdouts import Holdout, holdouts
from .._shared.tables import Table, split
from .baseline import Baseline, fit_baseline
from .scale import Scale
from .tuned import Tuned, fit_tuned
from .yardstick import boost

# Scores on a large table vary less, so it gets fewer splits.
SPLITS_UP_TO_ROWS = {10_000: 4, 50_000: 3, np.inf: 2}


@dataclass(frozen=True)
class Trial:
    train: Table
    held_out: Table
    scale: Scale
    baseline: Baseline
    tuned: Tuned
    fitted: Floats  # the tuned model's predictions, on the scale that it fits
    predictions: dict[str, Floats]

    def error(self, model: str) -> float:
        predicted = self.predictions[model]
        usable = np.where(self.scale.undefined(predicted), self.train.y.min(), predicted)
        return self.scale.error(self.held_out.y, usable)

    def relative_error(self, model: str) -> float:
        if self.scale is not Scale.LOG:
            return np.nan
        return float(np.mean(np.abs(self.predictions[model] / self.held_out.y - 1)))

    def forecast(self) -> pd.DataFrame:
        return forecast(self.held_out, self.scale, self.fitted, self.tuned.margin)


@dataclass(frozen=True)
class Validation:
    """Trials whose held-out rows are scored together."""

    trials: list[Trial]

    def error(self, model: str) -> float:
        squares = [trial.error(model) ** 2 for trial in self.trials]
        return float(np.sqrt(np.average(squares, weights=[len(t.held_out) for t in self.trials])))

    @cached_property
    def coverage(self) -> float:
        return coverage(pd.concat(trial.forecast() for trial in self.trials))

    @property
    def residuals(self) -> Floats:
        return np.concatenate([t.scale.forward(t.held_out.y) - t.fitted for t in self.trials])


@dataclass(frozen=True)
class Study:
    table: Table
    random: Validation
    holdouts: list[tuple[Holdout, Validation]]

    @property
    def first(self) -> Trial:
        return self.random.trials[0]

    @cached_property
    def errors(self) -> pd.DataFrame:
        """By random split and model."""
        rows = [{model: t.error(model) for model in t.predictions} for t in self.random.trials]
        return pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1, name="split"))


def conduct(table: Table, share: float, epsilon: float, seed: int) -> Study:
    scale = Scale.of(table.y)

    def validate(splits: list[tuple[Integers, Integers]]) -> Validation:
        return Validation([_trial(table[a], table[b], scale, epsilon) for a, b in splits])

    count = next(splits for rows, splits in SPLITS_UP_TO_ROWS.items() if len(table) <= rows)
    random = validate([split(len(table), share, seed + k, "validation_size") for k in range(count)])
    harder = holdouts(table.dependence, share, seed)
    return Study(table, random, [(holdout, validate(holdout.splits)) for holdout in harder])


def _trial(train: Table, held_out: Table, scale: Scale, epsilon: float) -> Trial:
    known, unseen, z = train.features, held_out.features, scale.forward(train.y)
    baseline, tuned = fit_baseline(known, train.y, epsilon), fit_tuned(known, z)
    fitted = tuned.predict(unseen)
    predictions = {
        # On the scoring scale, or any log model would beat it on a skewed target.
        "Mean": scale.back(np.full(len(held_out), z.mean())),
        "Baseline": baseline.predict(unseen),
        "Log": scale.back(fit_baseline(known, z, epsilon).predict(unseen)),
        "Tuned": scale.back(fitted),
        "Boosting": scale.back(boost(known, z, unseen)),
    }
    if scale is Scale.RAW:
        del predictions["Log"]
    return Trial(train, held_out, scale, baseline, tuned, fitted, predictions)


def headlines(study: Study) -> dict[str, float]:
    first, measure = study.first, study.first.scale.measure.lower()
    found = dict.fromkeys(["rmsle_baseline", "rmsle_log", "rmsle_tuned"], np.nan)
    for model in ("Baseline", "Log", "Tuned"):
        if model in first.predictions:
            found[f"{measure}_{model.lower()}"] = first.error(model)
    found["relative_error_baseline"] = first.relative_error("Baseline")
    found["coverage"] = study.random.coverage
    for holdout, validation in study.holdouts:
        found[f"{measure}_{holdout.scheme}"] = validation.error("Tuned")
        found[f"coverage_{holdout.scheme}"] = validation.coverage
    return found


def scores(study: Study) -> pd.DataFrame:
    summary = study.errors.agg(["mean", "min", "max"]).T.reset_index(names="model")
    summary.insert(1, "error", summary["model"].map(study.first.error))
    summary.insert(2, "relative_error", summary["model"].map(study.first.relative_error))
    return summary


def holdout_scores(study: Study) -> pd.DataFrame:
    rows = [
        {"validation": "Random splits", **study.errors.mean(), "coverage": study.random.coverage}
    ]
    for holdout, validation in study.holdouts:
        errors = {model: validation.error(model) for model in study.first.predictions}
        rows.append({"validation": holdout.title, **errors, "coverage": validation.coverage})
    return pd.DataFrame(rows)


def forecast(table: Table, scale: Scale, z: Floats, margin: float | Floats) -> pd.DataFrame:
    """A prediction and an interval for each row, beside the truth where it is known."""
    return pd.DataFrame(
        {
            "id": table.ids,
            "actual": table.y,
            "predicted": scale.back(z),
            "lower": scale.back(z - margin),
            "upper": scale.back(z + margin),
        }
    )


def coverage(rows: pd.DataFrame) -> float:
    return float(rows["actual"].between(rows["lower"], rows["upper"]).mean())
