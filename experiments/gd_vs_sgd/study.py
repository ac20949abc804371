"""The comparison on one split, and every trial that follows from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from report import InputError

from .._shared.checks import variance_inflation
from .._shared.features import Floats
from .._shared.holdouts import Holdout, holdouts
from .._shared.tables import Table, split
from . import comparison, trials
from .comparison import Comparison, Settings
from .design import Encoded, encode, standardise


@dataclass(frozen=True)
class Study:
    table: Table
    train: Table
    test: Table
    encoded: Encoded
    fit: Comparison
    scores: pd.DataFrame
    inflation: dict[str, float]
    sweep: Floats
    penalties: pd.DataFrame
    weight_paths: Floats
    unscaled: dict[str, float]
    splits: pd.DataFrame
    differences: Floats
    interval: trials.Interval
    holdouts: list[tuple[Holdout, dict[str, float]]]  # with the test MSE by solver


def conduct(table: Table, test_size: float, settings: Settings) -> Study:
    train, test = split(len(table), test_size, settings.seed)
    encoded = encode(table)
    design = standardise(encoded, train, test)
    if not len(design.used) or not np.ptp(design.y):
        constant = "every feature" if np.ptp(design.y) else f'"{table.target}"'
        raise InputError(f"In the training rows of {table.source}, {constant} is constant.")

    fit = comparison.compare(design, settings)
    penalties, weight_paths = trials.sweep_penalties(fit)
    splits = trials.repeat_splits(fit, encoded, test_size)
    differences = (splits["gd"] - splits["sgd"]).to_numpy()
    used = [encoded.names[column] for column in design.used]
    return Study(
        table=table,
        train=table[train],
        test=table[test],
        encoded=encoded,
        fit=fit,
        scores=comparison.scores(fit),
        inflation=variance_inflation(used, design.x[:, design.used]),
        sweep=trials.sweep_rates(fit),
        penalties=penalties,
        weight_paths=weight_paths,
        unscaled=trials.without_scaling(fit),
        splits=splits,
        differences=differences,
        interval=trials.corrected_interval(differences, len(test) / len(train)),
        holdouts=[
            (holdout, trials.hold_out(fit, encoded, holdout.splits))
            for holdout in holdouts(table.dependence, test_size, settings.seed)
        ],
    )


def holdout_scores(study: Study) -> pd.DataFrame:
    rows = [{"validation": "Random splits", **study.splits.mean()}]
    rows += [{"validation": holdout.title, **errors} for holdout, errors in study.holdouts]
    return pd.DataFrame(rows)
