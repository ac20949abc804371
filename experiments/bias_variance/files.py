"""The columns x and y, from one file or from a file each."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from report import InputError, read_table

from .._shared.columns import as_numbers, find_column, holds_numbers, is_id
from .._shared.wording import count, quoted

LISTED_COLUMNS = 12


@dataclass(frozen=True)
class Columns:
    """x and y as numbers, beside the tables that they came from."""

    source: str
    numbers: pd.DataFrame
    x_frame: pd.DataFrame
    y_frame: pd.DataFrame


def read_columns(
    path: Path,
    y_path: Path | None,
    x: str | None,
    y: str | None,
    time: str | None = None,
    like: Columns | None = None,
) -> Columns:
    """Of the other columns only `time` is converted, so that no cell of theirs can stop a study."""
    wanted = [name for name in (x, y, time) if name]
    frame = read_table(path, only=wanted if x and y else None, like=like.x_frame if like else None)
    if y_path is None:
        names = _x_and_y(frame, path.name, x, y)
        numbers = pd.DataFrame({name: as_numbers(frame[name], path.name) for name in names})
        return Columns(path.name, numbers, frame, frame)

    y_frame = read_table(y_path, only=[y] if y else None, like=like.y_frame if like else None)
    if not (x or y) and _are_grids(frame, y_frame):
        xs, ys = _every_cell(frame, path.name), _every_cell(y_frame, y_path.name)
    else:
        xs, ys = _one_column(frame, path.name, x, "x"), _one_column(y_frame, y_path.name, y, "y")
    if len(xs) != len(ys):
        raise InputError(
            f"{path.name} has {count(len(xs))} values and {y_path.name} has {count(len(ys))}. "
            "Each x needs its y, in the same order."
        )
    if xs.name == ys.name:
        xs, ys = xs.rename("x"), ys.rename("y")
    return Columns(path.name, pd.concat([xs, ys], axis=1), frame, y_frame)


def own_names(columns: Columns) -> tuple[str | None, str | None]:
    """The names by which to find x and y in a test file; None where the files give none."""
    x, y = columns.numbers.columns
    return (x if x in columns.x_frame else None), (y if y in columns.y_frame else None)


def _x_and_y(frame: pd.DataFrame, source: str, x: str | None, y: str | None) -> tuple[str, str]:
    """The columns as named; one that is not named is the next column of numbers."""
    x, y = (name and find_column(name, frame.columns, source) for name in (x, y))
    if x and x == y:
        raise InputError(f'x and y are both "{x}". Name two different columns.')
    if x and y:
        return x, y
    others = frame.drop(columns=[name for name in (x, y) if name])
    if not (unnamed := _only_numbers(others, wanted=1 if x or y else 2)):
        raise InputError(
            f"Name two columns of {source} as x and y (--x and --y). {_choices(frame)}"
        )
    return x or unnamed[0], y or unnamed[-1]


def _one_column(frame: pd.DataFrame, source: str, name: str | None, role: str) -> pd.Series:
    found = [find_column(name, frame.columns, source)] if name else _only_numbers(frame, wanted=1)
    if not found:
        raise InputError(f"Name a column of {source} as {role} (--{role}). {_choices(frame)}")
    return pd.Series(
        as_numbers(frame[found[0]], source), name=role if _is_bare(frame) else found[0]
    )


def _are_grids(x: pd.DataFrame, y: pd.DataFrame) -> bool:
    """Whether every cell is a point, as in arrays that hold one training set in each row."""
    are_vectors = 1 in x.shape and 1 in y.shape
    return _is_bare(x) and _is_bare(y) and (x.shape == y.shape or are_vectors)


def _every_cell(frame: pd.DataFrame, source: str) -> pd.Series:
    cells = pd.DataFrame({name: as_numbers(frame[name], source) for name in frame.columns})
    return pd.Series(cells.to_numpy().ravel())


def _only_numbers(frame: pd.DataFrame, wanted: int) -> list[str]:
    """The columns of numbers if there are just so many, with or without the ids."""
    numeric = [name for name in frame.columns if holds_numbers(frame[name])]
    if len(numeric) > wanted:
        numeric = [name for name in numeric if not is_id(frame[name])]
    return numeric if len(numeric) == wanted else []


def _choices(frame: pd.DataFrame) -> str:
    numeric = [name for name in frame.columns if holds_numbers(frame[name])]
    return f"Columns of numbers or dates: {quoted(numeric, LISTED_COLUMNS) or 'none'}."


def _is_bare(frame: pd.DataFrame) -> bool:
    """Whether the file names no columns, as an array does not."""
    return list(frame.columns) == [f"column {k + 1}" for k in range(frame.shape[1])]
