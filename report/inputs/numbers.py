"""Numbers as people write them: decimal commas, grouped thousands, currencies and percents."""

import re
from dataclasses import dataclass
from typing import Literal

Mark = Literal[".", ","]
MARKS: tuple[Mark, Mark] = (".", ",")

_CURRENCY = r"(?:[A-Z]{0,2}\$|[£¥€₹₩₽₺₪₫₦₱฿]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|Rs\.?|kr\.?|zł|Kč)"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])?(?:(?P<before>{_CURRENCY})\s*)?(?P<late>[-−(])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]*[0-9.,])?)(?:[eE](?P<power>[-+]?[0-9]{1,3}))?"
    rf"\s*(?P<after>{_CURRENCY}|%)?(?P<close>[-)])?"
)
_DIGITS = {
    mark: re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?P<group>[{other}'’\s])"
        rf"(?:[0-9]{{2,3}}(?P=group))*[0-9]{{3}})(?:[{mark}](?P<fraction>[0-9]*))?"
    )
    for mark, other in (MARKS, MARKS[::-1])
}


@dataclass(frozen=True, slots=True)
class Spelling:
    """What a cell is worth under each decimal mark that can read it, and its unit."""

    values: dict[Mark, float]
    unit: str


def spell(cell: str) -> Spelling | None:
    found = _DRESSED.fullmatch(cell) if len(cell) < 80 else None
    if not found or ("(" in (found["open"], found["late"])) != (found["close"] == ")"):
        return None
    negative = found["sign"] not in (None, "+") or found["late"] or found["close"]
    unit = found["before"] or found["after"] or ""
    power = int(found["power"] or 0) - (2 if unit == "%" else 0)
    values = {}
    for mark, pattern in _DIGITS.items():
        if parts := pattern.fullmatch(found["digits"]):
            whole = parts["whole"].replace(parts["group"] or " ", "")
            values[mark] = float(
                f"{'-' if negative else ''}0{whole}.{parts['fraction'] or 0}e{power}"
            )
    return Spelling(values, unit) if values else None


def is_number(cell: str) -> bool:
    return spell(cell) is not None
