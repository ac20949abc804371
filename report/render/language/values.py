"""What kind of number a value is: a quantity, one that must not be rounded, or a name."""

import re
from typing import Any

_IDENTIFYING_WORDS = re.compile(
    r"\b(ids?|pid|uid|codes?|zip|postcode|fips|isbn|ean|sku|phone|seeds?|random state"
    r"|yyyymm(dd)?|matrikelnummer|plz)$|^(id|code|seed) (of|for)\b|\w (no|nr|number)$"
)


class Exact(float):
    """A number that somebody typed or rounded, and that is shown as it stands."""


class Identifier(int):
    """A whole number that names something, and whose digits are never grouped."""


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_identifying(name: str) -> bool:
    """Whether numbers under this name, such as `StudentID` or `zip_code`, are no quantities."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().lower()
    is_rate = " per " in f" {spaced}"
    return bool(_IDENTIFYING_WORDS.search(spaced)) and not is_rate


def as_typed(value: Any, name: str = "") -> Any:
    """Parameters, at any depth, marked so that they are shown with all of their digits."""
    return _marked(value, name, Exact)


def with_identifiers(value: Any, name: str = "") -> Any:
    """Results or a table's row, marked so that ids are shown without grouping."""
    return _marked(value, name, float)


def _marked(value: Any, name: str, real: type[float]) -> Any:
    if isinstance(value, dict):
        return {key: _marked(item, str(key), real) for key, item in value.items()}
    if isinstance(value, list):
        is_unchanged = real is float and not is_identifying(name) and all(map(is_number, value))
        return value if is_unchanged else [_marked(item, name, real) for item in value]
    if is_whole(value) and is_identifying(name):
        return Identifier(value)
    return real(value) if type(value) is float else value


def is_whole(value: Any) -> bool:
    """Gaps turn a column of whole numbers into floats, which are exact up to 2⁵³."""
    if isinstance(value, float):
        return value.is_integer() and abs(value) <= 2**53
    return is_number(value)
