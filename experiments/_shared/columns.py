"""Finding a table's columns, and telling which of them can be features."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_float_dtype, is_numeric_dtype

from report.errors import InputError, nearest

from .features import Floats

# The spread of squared errors takes fourth powers, which must stay finite.
LARGEST = 1e60
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|pid|uuid)$|^id[\W_]|^(index|row|rownames)$)|[a-z]I[Dd]$")
_CLOCK_NAME = re.compile(r"(?i)^[tx]$|time|hour|day|week|month|quarter|year|period|^age$")
_YEAR_FIRST = r"^\s*([12]\d{3})(?!\d)" + r"(?:\D+(\d\d?))?" * 5
_PART_OF_YEAR = 100.0 ** -np.arange(1, 6)
FREE_TEXT_LEVELS = 20
DAYS_IN_A_YEAR = 365.2425
AN_ID = "an id"


def matching(name: str, columns: Iterable[str]) -> str | None:
    """The column of this name, regardless of case and surrounding spaces."""
    names = list(columns)
    loose = (column for column in names if column.strip().casefold() == name.strip().casefold())
    return name if name in names else next(loose, None)


def find_column(name: str, columns: Iterable[str], source: str) -> str:
    names = list(columns)
    if (found := matching(name, names)) is None:
        raise InputError(f'{source} has no column "{name}". {nearest(name, names)}')
    return found


def holds_numbers(column: pd.Series) -> bool:
    return is_numeric_dtype(column) or is_datetime64_any_dtype(column)


def as_numbers(column: pd.Series, source: str) -> Floats:
    """Floats with NaN for a gap: dates become fractional years, and truth values 0 and 1."""
    if is_datetime64_any_dtype(column):
        days = (column - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
        return 1970 + days.to_numpy(float, na_value=np.nan) / DAYS_IN_A_YEAR
    parsed = column if is_numeric_dtype(column) else pd.to_numeric(column, errors="coerce")
    values = parsed.to_numpy(float, na_value=np.nan)
    unusable = pd.notna(column.array) & ~(np.abs(values) < LARGEST)
    if unusable.any():
        row = int(unusable.argmax())
        problem = "is not a number" if np.isnan(values[row]) else "is infinite or too large"
        raise InputError(
            f'{source}, data row {row + 1}, column "{column.name}": "{column.iloc[row]}" {problem}.'
        )
    return values


def as_labels(column: pd.Series) -> pd.Series:
    """As text, in which a whole number reads the same whether or not its column has gaps."""
    return (column.convert_dtypes() if is_float_dtype(column) else column).astype("string")


def as_times(column: pd.Series) -> Floats | None:
    """Numbers in the order of time: from dates, numbers, or text such as "1990 Q2"."""
    if is_datetime64_any_dtype(column):
        return as_numbers(column, "")
    values = pd.to_numeric(column, errors="coerce")
    if values.count() == column.count():
        return values.to_numpy(float, na_value=np.nan)
    parts = column.astype("string").str.extract(_YEAR_FIRST).astype(float)
    if parts[0].count() < column.count():
        return None
    return np.asarray(parts[0] + parts.iloc[:, 1:].fillna(0).to_numpy() @ _PART_OF_YEAR)


def words_of(name: object) -> set[str]:
    """In lower case, whether the name is written as year_sold or as YearSold."""
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()))


def named_like_id(name: str) -> bool:
    return _ID_NAME.search(name) is not None


def is_id(column: pd.Series) -> bool:
    """Whether the column only tells rows apart: it has no repeats, and an id's name or form."""
    if column.hasnans or is_datetime64_any_dtype(column) or not column.is_unique:
        return False
    if not is_numeric_dtype(column):
        return True
    name, values = str(column.name), column.to_numpy(float)
    counts_rows = values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    if counts_rows and not _CLOCK_NAME.search(name):
        return True
    return named_like_id(name) and bool((values == values.round()).all())


def why_no_feature(column: pd.Series) -> str | None:
    if not column.count():
        return "empty"
    if is_id(column):
        return AN_ID
    if not holds_numbers(column) and column.nunique() > max(FREE_TEXT_LEVELS, column.count() / 2):
        return "free text"
    return None
