"""Numbers as people write them: decimal commas, grouped thousands, currencies and percents."""

import re
import sys
from dataclasses import dataclass
from typing import Literal

Mark = Literal[".", ","]
MARKS: tuple[Mark, Mark] = (".", ",")
GAPS = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "NaT"})
# Among words these are levels: "None" is a kind of veneer.
_GAP_AMONG_NUMBERS = re.compile(r"None|(?i:n[./]?a\.?|null|nan)|[?:…]|\.{1,4}|[-–—]+|\\N")
LONGEST_NUMBER = 80

_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR"
_CURRENCY = rf"(?:[A-Z]{{0,2}}\$|[£¥฿\u20a0-\u20c0]|{_CODES}|Rs\.?|kr\.?|Fr\.|zł|Kč)"
_DRESSED = re.compile(
    rf"(?P<early>[-+−–(]?)\s*(?P<before>{_CURRENCY})?\s*(?P<late>[-+−–(]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?)(?:(?P<power>[eE][-+]?[0-9]+)|[.,][-–]?)?"
    rf"(?P<close>[-)]?)\s*(?P<after>{_CURRENCY}|%)?(?P<last>\)?)"
)
_SIGNS = {"": "", "+": "", "-": "-", "−": "-", "–": "-", "()": "-"}
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?P<group>[{other}'’\s])"
        rf"(?:[0-9]{{2,3}}(?P=group))*[0-9]{{3}})(?:[{mark}][0-9]+)?"
    )
    for mark, other in (MARKS, MARKS[::-1])
}
_LONE_ZERO = re.compile(rb"0(?=[.,])(?<![0-9]0)")
_NINES = bytes.maketrans(b"0123456789\xff", b"99999999990")


@dataclass(frozen=True, slots=True)
class Spelling:
    """Where the number is in a cell, and what surrounds it."""

    sign: str
    digits: slice
    group: str
    unit: str

    def read(self, cell: str) -> float:
        digits = cell[self.digits].replace(self.group, "").replace(",", ".")
        return float(self.sign + digits + ("e-2" if self.unit == "%" else ""))


def spell(cell: str) -> dict[Mark, Spelling]:
    """How to read the cell under each decimal mark that makes a number of it."""
    found = _DRESSED.fullmatch(cell) if len(cell) < LONGEST_NUMBER else None
    if not found or (found["after"] and (found["before"] or found["power"])):
        return {}
    if found["close"] == "-" and found["digits"].isdecimal():  # 12.50- is a debit, 50- an age band
        return {}
    sign = _SIGNS.get("".join(found.group("early", "late", "close", "last")))
    digits = slice(found.start("digits"), max(found.end("digits"), found.end("power")))
    unit = found["before"] or found["after"] or ""
    return {
        mark: Spelling(sign, digits, parts["group"] or " ", unit)
        for mark, pattern in _DIGITS.items()
        if sign is not None and (parts := pattern.fullmatch(found["digits"]))
    }


def shapes(cells: list[str]) -> list[str]:
    """The cells with 9 for each digit, so that a long column has only a few spellings to study."""
    # A lone zero stays, since 0,123 is no thousand. It hides as a byte that UTF-8 never uses.
    joined = _LONE_ZERO.sub(b"\xff", "\0".join(cells).encode())
    return list(map(sys.intern, joined.translate(_NINES).decode().split("\0")))


def is_number(cell: str) -> bool:
    return bool(spell(cell))


def is_gap(cell: str) -> bool:
    """Whether the cell, among numbers or dates, stands for a missing one."""
    return cell in GAPS or _GAP_AMONG_NUMBERS.fullmatch(cell) is not None
