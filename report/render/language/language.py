"""A document's language: its labels, and how it writes values, lists and dates."""

import datetime
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from babel import Locale, UnknownLocaleError, dates, lists

from report.errors import InputError
from report.render.language.catalogue import PLACEHOLDER, is_shipped, labels_for
from report.render.language.columns import (
    FOR_READING,
    Precision,
    digits_to_tell_apart,
    number_style,
)
from report.render.language.notation import GROUPED_FROM, LARGEST, MISSING, USUAL_DIGITS, Notation
from report.render.language.values import Exact, Identifier, is_number

MOST_ITEMS, _FEWER_WHEN_NESTED = 100, 10
_LIST_STYLES: dict[str, Any] = {"and": "standard", "or": "or"}


class Language:
    """Made from the settings `language` and `labels`. Every method returns plain text."""

    def __init__(self, tag: str = "en", labels: Mapping[str, str] = {}) -> None:
        self.tag = tag.replace("_", "-")
        self.locale = _locale(self.tag)
        self.direction = self.locale.text_direction
        self.notation = Notation(self.locale)
        self.number = self.notation.number
        self.percent = self.notation.percent
        self.currency = self.notation.currency
        self._labels = labels_for(self.tag, labels)
        is_translated = is_shipped(self.locale.language)
        self._label_plurals = (self.locale if is_translated else Locale("en")).plural_form

    @property
    def filters(self) -> dict[str, Callable[..., str]]:
        """What a report's template may use."""
        names = ("number", "percent", "currency", "listed", "counted", "date")
        return {name: getattr(self, name) for name in names}

    def label(self, english: str, /, **values: Any) -> str:
        """The label that reads so in English, filled in. `count` chooses the plural form."""
        wording = self._labels.get(english, english)
        if isinstance(wording, dict):
            wording = wording.get(self._label_plurals(values["count"]), wording["other"])
        return PLACEHOLDER.sub(lambda place: self.show(values[place[1]]), wording)

    def show(self, value: object, most: int = MOST_ITEMS) -> str:
        match value:
            case None:
                return MISSING
            case bool() | str():
                return str(value)
            case Identifier():
                return self.notation.fixed(value, 0, grouped=False)
            case int() | Exact():
                return self.notation.exact(value)
            case float():
                is_large = GROUPED_FROM <= abs(value) < LARGEST
                return self.notation.fixed(value, 0) if is_large else self.number(value)
            case Iterable():
                return self._items(value, most)
        return str(value)

    def formatted(self, value: Any, spec: str) -> str:
        return self.notation.formatted(value, spec) if is_number(value) else self.show(value)

    def column_style(
        self, name: str, values: Sequence[Any], precision: Precision = FOR_READING
    ) -> Callable[[Any], str]:
        """One way to show a whole column."""
        style = number_style(self.notation, name, [*filter(is_number, values)], precision)
        return lambda value: style(value) if is_number(value) else self.show(value)

    def series_style(self, values: Sequence[Any]) -> Callable[[Any], str]:
        """As `show`, but with as many digits as it takes to tell these values apart."""
        reals = [value for value in values if is_number(value) and math.isfinite(value)]
        digits = digits_to_tell_apart(reals, at_least=USUAL_DIGITS)

        def style(value: Any) -> str:
            needs_more = type(value) is float and not 10**digits <= abs(value) < LARGEST
            return self.number(value, digits) if needs_more else self.show(value)

        return style

    def listed(self, items: Iterable[object], conjunction: str = "and") -> str:
        shown = [*map(self.show, items)]
        if len(shown) < 2:
            return "".join(shown)
        # English goes without the serial comma that the locale's American default has.
        if conjunction in _LIST_STYLES and self.locale.language != "en":
            return lists.format_list(shown, _LIST_STYLES[conjunction], self.locale)
        return f"{', '.join(shown[:-1])} {conjunction} {shown[-1]}"

    def joined(self, texts: list[str], has_numbers: bool, left_out: int = 0) -> str:
        """With commas, unless those could be taken for decimal marks."""
        rest = [self.label("and {count} more", count=left_out)] if left_out > 0 else []
        is_ambiguous = has_numbers and self.notation.decimal_mark == ","
        return ("; " if is_ambiguous else ", ").join([*texts, *rest])

    def counted(self, count: float, noun: str, plural: str | None = None) -> str:
        forms = self.locale.plural_form
        is_singular = count == 1 or forms(count) == "one" or not forms.tags
        return f"{self.show(count)} {noun if is_singular else plural or noun + 's'}"

    def date(self, value: object, style: str = "long") -> str:
        """A date, or ISO text, in a style or by a pattern such as "MMMM y". Other text stays."""
        try:
            day = datetime.datetime.fromisoformat(str(value))
        except ValueError:
            return self.show(value)
        return dates.format_date(day, style, self.locale)

    def moment(self, iso: str) -> str:
        """A day and a time in UTC."""
        try:
            time = datetime.datetime.fromisoformat(iso).astimezone(datetime.UTC)
        except (ValueError, OverflowError):
            return iso
        return f"{self.date(time)}, {time:%H:%M} UTC"

    def _items(self, collection: Iterable[Any], most: int) -> str:
        def shown(item: Any) -> str:
            key, value = "", item
            if isinstance(collection, Mapping):
                key, value = f"{item}: ", collection[item]
            if isinstance(value, list | tuple | dict):
                return f"{key}({self.show(value, most // _FEWER_WHEN_NESTED)})"
            return key + self.show(value)

        items = list(collection)
        has_numbers = isinstance(collection, Mapping) or any(isinstance(i, float) for i in items)
        return self.joined([*map(shown, items[:most])], has_numbers, len(items) - most)


def _locale(tag: str) -> Locale:
    try:
        return Locale.parse(tag, sep="-")
    except (ValueError, UnknownLocaleError):
        raise InputError(
            f'report.toml: unknown language "{tag}". Give a code, such as "de" or "pt-BR".'
        ) from None
