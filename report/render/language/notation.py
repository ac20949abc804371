"""One number, rounded for reading and written with a locale's marks."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from babel import Locale, numbers

from report.errors import InputError

MISSING = "—"
SUPERSCRIPTS = dict(zip(map(ord, "-0123456789"), "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", strict=True))
LEFT_TO_RIGHT = "\u200e"

SMALLEST, LARGEST = 1e-4, 1e9
"""Outside this range, a number is written with a power of ten."""

GROUPED_FROM = 10_000
"""Four digits are never grouped, so a year needs no rule of its own."""

USUAL_DIGITS = 4
_LAST_DIGITS_OF_A_FLOAT = 1e-14
_NUMERAL = re.compile(
    r"(?P<minus>-?)(?P<whole>\d[\d,]*)(?:\.(?P<part>\d+))?(?:[eE](?P<power>[-+]\d+))?"
)
_DECIMAL_SPEC = re.compile(r"(?<![boxXc])$")


@dataclass(frozen=True)
class Notation:
    locale: Locale

    @cached_property
    def decimal_mark(self) -> str:
        return numbers.get_decimal_symbol(self.locale)

    @cached_property
    def group_mark(self) -> str:
        return numbers.get_group_symbol(self.locale)

    def number(self, value: Any, digits: int = USUAL_DIGITS) -> str:
        """So many significant digits, or fewer where they say it all."""
        if value is None or math.isnan(value := float(value)):
            return MISSING
        if math.isinf(value):
            return self._signed("∞", value < 0)
        rounded = Decimal(f"{value:.{digits - 1}e}")
        return self._plain_or_power(rounded.normalize() if is_all_of(rounded, value) else rounded)

    def exact(self, value: float) -> str:
        """Every digit that was typed, and no other."""
        if isinstance(value, int):
            return self.fixed(value, 0)
        if not math.isfinite(value):
            return self.number(value)
        return self._plain_or_power(Decimal(repr(float(value))).normalize())

    def fixed(self, value: float | Decimal, decimals: int, grouped: bool | None = None) -> str:
        """`grouped` lets a column decide for all of its cells."""
        # Past its shortest spelling, a float's digits are only those of its binary form.
        shortest = Decimal(str(value))
        is_padded = -int(shortest.as_tuple().exponent) <= decimals
        rounded = Decimal(format(shortest if is_padded else Decimal(value), f"z.{decimals}f"))
        grouped = rounded.copy_abs() >= GROUPED_FROM if grouped is None else grouped
        return self._localised(format(rounded, ",f" if grouped else "f"))

    def formatted(self, value: float, spec: str) -> str:
        """By one of Python's format specs, but in the report's notation."""
        if not math.isfinite(value):
            return self.number(value)
        text = format(value, spec)
        if spec.endswith("%"):
            return self._within(self.locale.percent_formats[None], self._localised(text[:-1]))
        return self._localised(text) if _DECIMAL_SPEC.search(spec) else text

    def percent(self, value: Any, decimals: int = 1) -> str:
        if value is None or math.isnan(hundredths := 100 * float(value)):
            return MISSING
        is_plain = abs(hundredths) < LARGEST
        amount = self.fixed(hundredths, decimals) if is_plain else self.number(hundredths)
        return self._within(self.locale.percent_formats[None], amount)

    def currency(self, value: Any, code: str, decimals: int | None = None) -> str:
        """By default with the currency's own decimals. Half a cent rounds up, as in accounts."""
        code = code.upper()
        if not numbers.is_currency(code):
            raise InputError(f'"{code}" is not the code of a currency, such as "USD" or "EUR".')
        if value is None or not math.isfinite(float(value)):
            return self.number(value)
        decimals = numbers.get_currency_precision(code) if decimals is None else decimals
        cents = Decimal(str(value)).scaleb(decimals).to_integral_value("ROUND_HALF_UP")
        amount = self.fixed(cents.scaleb(-decimals), max(decimals, 0))
        text = self._within(self.locale.currency_formats["standard"], amount)
        symbol = numbers.get_currency_symbol(code, self.locale)
        if symbol[-1].isalpha():
            text = re.sub(r"¤(?=\d)", "¤\xa0", text)
        elif self._is_right_to_left and symbol[0].isalpha():
            symbol += LEFT_TO_RIGHT  # or "US$" would come apart
        return text.replace("¤", symbol)

    @property
    def _is_right_to_left(self) -> bool:
        return self.locale.text_direction == "rtl"

    def _plain_or_power(self, value: Decimal) -> str:
        is_plain = not value or SMALLEST <= abs(float(value)) < LARGEST
        if is_plain:
            return self.fixed(value, max(0, -int(value.as_tuple().exponent)))
        return self._localised(format(value, "e"))

    def _localised(self, text: str) -> str:
        """Python's way of writing a number, turned into the locale's."""

        def written(numeral: re.Match[str]) -> str:
            text = self._grouped(numeral["whole"])
            text += self.decimal_mark + numeral["part"] if numeral["part"] else ""
            if numeral["power"]:
                text += f"\xa0×\xa010{str(int(numeral['power'])).translate(SUPERSCRIPTS)}"
            return self._signed(text, bool(numeral["minus"]))

        return _NUMERAL.sub(written, text)

    def _grouped(self, whole: str) -> str:
        last, others = self.locale.decimal_formats[None].grouping
        digits = whole.replace(",", "")
        if digits == whole or len(digits) <= last:
            return digits
        head = re.sub(rf"\B(?=(\d{{{others}}})+$)", self.group_mark, digits[:-last])
        return head + self.group_mark + digits[-last:]

    def _signed(self, text: str, is_negative: bool) -> str:
        # Right-to-left text would otherwise move the sign and the power to the other side.
        needs_anchor = (is_negative or "×" in text) and self._is_right_to_left
        return LEFT_TO_RIGHT * needs_anchor + "−" * is_negative + text

    def _within(self, pattern: numbers.NumberPattern, amount: str) -> str:
        """The amount with the locale's signs for per cent or money around it."""
        anchor_and_minus, minus, size = amount.rpartition("−")
        sign, prefix, suffix = anchor_and_minus + minus, pattern.prefix[0], pattern.suffix[0]
        if self._is_right_to_left:
            return prefix + sign + size + suffix
        return sign + prefix + size + suffix


def is_all_of(rounded: float | Decimal, value: float) -> bool:
    return math.isclose(rounded, value, rel_tol=_LAST_DIGITS_OF_A_FLOAT)
