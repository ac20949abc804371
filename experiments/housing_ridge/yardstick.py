"""Gradient boosting, to show what a flexible model makes of the same rows."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from .._shared.features import Features, Floats
from .levels import tally, with_levels_as

TREES = 100


def boost(train: Features, y: Floats, unseen: Features) -> Floats:
    ranks = [levels.ranks for levels in tally(train, y)]
    x, x_unseen = with_levels_as(ranks, train), with_levels_as(ranks, unseen)
    # scikit-learn cannot bin a column that has no values.
    x[:, np.isnan(x).all(axis=0)] = 0
    model = HistGradientBoostingRegressor(
        max_iter=TREES,
        max_leaf_nodes=int(np.clip(len(y) // 150, 6, 31)),
        min_samples_leaf=int(np.clip(len(y) // 20, 1, 10)),
        max_features=0.3,
        early_stopping=False,
        random_state=0,
    )
    # Its stopping rules are absolute, so a target in tiny units would grow no trees.
    spread = y.std() or 1
    return np.asarray(model.fit(x, y / spread).predict(x_unseen) * spread)
