"""Numbers and names in a check or a figure, written as the report's prose writes them."""

import math
from collections.abc import Sequence

GROUPED_FROM = 10_000
SMALLEST_PLAIN, LARGEST_PLAIN = 1e-4, 1e9
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def count(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= GROUPED_FROM else f"{value:.0f}"


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, or the whole number where that is longer."""
    if value < 0:
        return f"−{number(-value, digits)}"
    if value and not SMALLEST_PLAIN <= value < LARGEST_PLAIN:
        return power_of_ten(value, digits)
    if value >= 10 ** (digits - 1):
        return count(value)
    short = f"{value:.{digits}g}"
    return short if math.isclose(float(short), value) else f"{value:#.{digits}g}".rstrip(".")


def power_of_ten(value: float, digits: int = 3) -> str:
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    if not exponent:
        return "∞"
    power = "10" + str(int(exponent)).translate(_SUPERSCRIPTS)
    return power if float(mantissa) == 1 else f"{float(mantissa):g}\xa0×\xa0{power}"


def quoted(names: Sequence[str], most: int = 4) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown
