"""A table as a standardised matrix, with everything learned from training rows."""

from dataclasses import dataclass

import numpy as np

from report import InputError

from .._shared.features import GAP, Floats, Integers
from .._shared.tables import Table

MAX_COLUMNS = 500
MAX_CELLS = 30_000_000
CONSTANT_WITHIN = 1e-11  # of a column's mean, whose rounding makes a constant seem to vary


@dataclass(frozen=True)
class Encoded:
    """Numbers as they are, then a 0/1 column for each level."""

    names: list[str]
    values: Floats
    categories: list[slice]
    y: Floats


@dataclass(frozen=True)
class Design:
    """One split. A column that training cannot use is all zeros, so splits share a shape."""

    x: Floats
    y: Floats
    x_test: Floats
    y_test: Floats
    centre: Floats
    scale: Floats  # infinite for an unused column
    baselines: list[int]

    @property
    def used(self) -> Integers:
        return np.flatnonzero(np.isfinite(self.scale))

    def in_own_units(self, theta: Floats) -> Floats:
        weights = theta[:-1] / self.scale
        return np.append(weights, theta[-1] - weights @ self.centre)

    def unscaled(self, x: Floats) -> Floats:
        """The used columns of `x` as the file has them, and the ones."""
        raw = x[:, [*self.used, -1]]
        raw *= np.append(self.scale[self.used], 1)
        raw += np.append(self.centre[self.used], 0)
        return raw


def encode(table: Table) -> Encoded:
    features = table.features
    names, categories, present = list(features.number_names), [], []
    for name, levels, codes in zip(
        features.category_names, features.levels, features.codes.T, strict=True
    ):
        present.append(np.unique(codes))
        categories.append(slice(len(names), len(names) + len(present[-1])))
        names += [f"{name}: {'(empty)' if code == GAP else levels[code]}" for code in present[-1]]
    if len(names) > MAX_COLUMNS or len(names) * len(table) > MAX_CELLS:
        raise InputError(
            f"With a column for each level, {table.source} has {len(table):,} rows by "
            f"{len(names):,} columns. The limits are {MAX_COLUMNS} columns and {MAX_CELLS:,} "
            "cells. Leave some columns out with drop."
        )
    levels_on = [codes[:, None] == on for codes, on in zip(features.codes.T, present, strict=True)]
    return Encoded(names, np.hstack([features.numbers, *levels_on]), categories, table.y)


def standardise(data: Encoded, train: Integers, test: Integers) -> Design:
    """Gaps get the training mean, and each category's commonest level is its baseline."""
    known = data.values[train]
    gaps = np.isnan(known)
    centre = np.nansum(known, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
    np.copyto(known, centre, where=gaps)
    scale = known.std(axis=0)
    scale[scale <= CONSTANT_WITHIN * abs(centre)] = np.inf
    baselines = [levels.start + int(centre[levels].argmax()) for levels in data.categories]
    scale[baselines] = np.inf

    def scaled(values: Floats) -> Floats:
        x = np.ones((len(values), len(centre) + 1))
        x[:, :-1] = (values - centre) / scale
        x[np.isnan(x)] = 0
        return x

    x, x_test = scaled(known), scaled(data.values[test])
    return Design(x, data.y[train], x_test, data.y[test], centre, scale, baselines)
