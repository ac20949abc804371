"""Predictions for a test file, from the tuned model refitted on every training row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._shared.holdouts import unfamiliar
from .._shared.tables import Table
from .comparison import Study, coverage, forecast
from .scale import Scale
from .tuned import fit_tuned, margin_for


@dataclass(frozen=True)
class Score:
    measure: str
    rows: int
    error: float
    coverage: float


@dataclass(frozen=True)
class Submission:
    test: Table
    rows: pd.DataFrame
    widened: int  # intervals, for rows that are later or of a new group
    score: Score | None

    def results(self) -> dict[str, object]:
        rows, names = self.rows, {"id": self.test.id_name, "predicted": self.test.target}
        found: dict[str, object] = {
            "submission": rows[["id", "predicted"]].rename(columns=names),
            "intervals": rows[["id", "lower", "upper"]].rename(columns=names),
        }
        if self.score:
            found[f"{self.score.measure.lower()}_test"] = self.score.error
            found["coverage_test"] = self.score.coverage
        return found


def submit(study: Study, test: Table) -> Submission:
    """A row like those of a holdout gets an interval wide enough for that holdout's misses."""
    train, scale = study.table, study.first.scale
    tuned = fit_tuned(train.features, scale.forward(train.y))
    margins = np.full(len(test), tuned.margin)
    marks = unfamiliar(train.dependence, test.dependence, len(test))
    for holdout, validation in study.holdouts:
        alike = marks[holdout.scheme]
        margins[alike] = np.maximum(margins[alike], margin_for(validation.residuals))
    rows = forecast(test, scale, tuned.predict(test.features), margins)
    widened = int((margins > tuned.margin).sum())
    return Submission(test, rows, widened, _score(train, rows.dropna(subset="actual")))


def _score(train: Table, known: pd.DataFrame) -> Score | None:
    if not len(known):
        return None
    actual, predicted = known[["actual", "predicted"]].to_numpy().T
    scale = Scale.of(np.append(train.y, actual))
    return Score(scale.measure, len(known), scale.error(actual, predicted), coverage(known))
