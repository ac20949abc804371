"""Numbers rounded for reading, alone and in columns."""

import math
import re
import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

MISSING = "—"
SUPERSCRIPTS = dict(zip(map(ord, "-0123456789"), "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", strict=True))
SMALLEST, LARGEST, MOST_DECIMALS = 1e-4, 1e9, 6
MOST_ITEMS = 100
_IS_A_LABEL = re.compile(r"(?i:\b(id|code|zip|postcode|seed|year)\b)|[a-z]I[dD]$|^PID$")


class Rounded(float):
    """A number that the template has rounded itself, and that is shown as it stands."""


def show(value: object, most: int = MOST_ITEMS) -> str:
    match value:
        case None:
            return MISSING
        case bool() | str():
            return str(value)
        case int():
            return _minus(f"{value:,}" if abs(value) >= 10_000 else str(value))
        case Rounded():
            return _minus(f"{value + 0:,}")
        case float():
            is_large = 10_000 <= abs(value) < LARGEST
            return _fixed(value, 0) if is_large else number(value)
        case Iterable():
            return _items(value, most)
    return str(value)


def number(value: Any, digits: int = 4) -> str:
    """So many significant digits, or fewer where they say it all."""
    if value is None or math.isnan(value := float(value)):
        return MISSING
    if math.isinf(value):
        return _minus("-∞" if value < 0 else "∞")
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    rounded = float(f"{mantissa}e{power}")
    is_plain = SMALLEST <= abs(rounded) < LARGEST or not value
    text = _fixed(rounded, max(0, digits - 1 - int(power))) if is_plain else _minus(mantissa)
    if _is_all_of(rounded, value) and "." in text:
        text = text.rstrip("0").rstrip(".")
    return text if is_plain else f"{text}\xa0×\xa010{str(int(power)).translate(SUPERSCRIPTS)}"


def percent(value: Any, decimals: int = 1) -> str:
    if value is None:
        return MISSING
    hundredths = 100 * float(value)
    return f"{_fixed(hundredths, decimals) if abs(hundredths) < LARGEST else number(hundredths)}%"


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    *others, last = [*map(show, items)] or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def formatted(value: Any, spec: str) -> str:
    if not is_number(value):
        return show(value)
    return _minus(format(value, spec))


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def column_style(name: str, values: Sequence[Any]) -> Callable[[Any], str]:
    """One way to show a whole column, so that its decimal points line up."""
    present = [value for value in values if value is not None]
    if not all(map(is_number, present)):
        return show
    sizes = [abs(value) for value in present if SMALLEST / 10 <= abs(value) < LARGEST]
    if all(isinstance(value, int) for value in present):
        grouped = max(map(abs, present), default=0) >= 10_000
        spec = "," if grouped and not _IS_A_LABEL.search(name.replace("_", " ")) else "d"
        return lambda value: formatted(value, spec)
    if not sizes:
        return lambda value: number(value, 3)
    # Four digits for the typical value, and two for the smallest.
    typical, least = (math.floor(math.log10(pick(sizes))) for pick in (statistics.median, min))
    wanted = min(max(3 - typical, 1 - least, 0), MOST_DECIMALS)
    decimals = next(
        (d for d in range(wanted) if all(_is_all_of(round(s, d), s) for s in sizes)), wanted
    )

    def style(value: Any) -> str:
        fits = value is not None and (not value or SMALLEST / 10 <= abs(value) < LARGEST)
        return _fixed(value, decimals) if fits else number(value, 2)

    return style


def _is_all_of(rounded: float, value: float) -> bool:
    return math.isclose(rounded, value, rel_tol=1e-14)


def _items(collection: Iterable[Any], most: int) -> str:
    def shown(item: Any) -> str:
        key, value = (
            (f"{item}: ", collection[item]) if isinstance(collection, Mapping) else ("", item)
        )
        is_nested = isinstance(value, list | tuple | dict)
        return f"{key}({show(value, most // 10)})" if is_nested else key + show(value)

    items = list(collection)
    rest = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return ", ".join([*map(shown, items[:most]), *rest])


def _fixed(value: float, decimals: int) -> str:
    return _minus(f"{value:z,.{decimals}f}")


def _minus(text: str) -> str:
    return re.sub("^-", "−", text)
