"""Numbers, lists, dates and labels, as each language writes them."""

import datetime
import random
import re
from decimal import Decimal

import pytest
from babel.numbers import format_currency, format_decimal, format_percent
from conftest import REPOSITORY

from report import InputError
from report.render.language.catalogue import FOLDER, PLACEHOLDER, shipped
from report.render.language.language import Language
from report.render.language.values import as_typed, with_identifiers

ENGLISH, GERMAN = Language(), Language("de")
TRANSLATIONS = sorted({file.stem for file in FOLDER.iterdir()} - {"en"})


def read(text):
    raised = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")
    return float(text.replace("\xa0×\xa010", "e").translate(raised))


def column(name, values):
    return [*map(ENGLISH.column_style(name, values), values)]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.3, "0.3"),
        (24.0999, "24.10"),
        (-1234.56, "−1235"),
        (180921.2, "180,921"),
        (2019, "2019"),
        (2019.0, "2019"),
        (9.9996, "10.00"),
        (1.5e-9, "1.5\xa0×\xa010⁻⁹"),
        (-0.0, "0"),
        (10**20 + 1, "100,000,000,000,000,000,001"),
        ({"a": list(range(12))}, "a: (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, and 2 more)"),
    ],
)
def test_numbers_are_rounded_for_reading(value, text):
    assert ENGLISH.show(value) == text


def test_a_parameter_keeps_every_digit_that_was_typed():
    typed = as_typed({"rate": 0.051255, "grid": [1e-5, 0.123456], "seed": 20240331, "sum": 25000.5})
    shown = ["0.051255", "1\xa0×\xa010⁻⁵, 0.123456", "20240331", "25,000.5"]
    assert [*map(ENGLISH.show, typed.values())] == shown
    assert column("x", as_typed([250000.1, 1.23456789e-5]))[0] == "250,000.1000000000000"
    choose = random.Random(0)
    for _ in range(500):
        value = float(
            f"{choose.uniform(-9, 9):.{choose.randint(0, 14)}f}e{choose.randint(-12, 12)}"
        )
        assert read(ENGLISH.show(as_typed(value))) == value
        assert read(column("x", as_typed([value, 1.5]))[0]) == pytest.approx(value, rel=1e-14)


def test_years_and_ids_are_not_grouped_and_quantities_are():
    assert column("Jahr", [2019.0, None, 2020.0]) == ["2019", "—", "2020"]
    for name in ("StudentID", "zip_code", "Order No.", "random_state"):
        assert column(name, [1234567.0, None]) == ["1234567", "—"]
        assert ENGLISH.show(with_identifiers({name: 1234567})[name]) == "1234567"
    for name in ("paid", "lines of code per id", "sales last year"):
        assert column(name, [1234567, 2019]) == ["1,234,567", "2,019"]


def test_every_way_to_write_a_number_has_one_grouping_and_one_notation():
    for value, text in [(1465, "1465"), (14650, "14,650")]:
        ways = [ENGLISH.show(value), ENGLISH.show(value + 0.2), ENGLISH.number(value)]
        ways += [*column("n", [value]), ENGLISH.currency(value, "USD", 0).removeprefix("$")]
        assert {*ways, ENGLISH.counted(value, "row").split()[0]} == {text}
    assert ENGLISH.formatted(147574767400.0, ".10g") == "1.475747674\xa0×\xa010¹¹"
    assert GERMAN.formatted(-1234.5, ",.2f") == "−1.234,50"


def test_a_column_is_true_in_line_and_shows_no_two_values_alike():
    choose = random.Random(0)
    for _ in range(300):
        values = [choose.uniform(-1, 1) * 10 ** choose.randint(-9, 12) for _ in range(4)]
        values.append(values[0] * (1 + 10 ** -choose.uniform(1, 11)))
        cells = column("x", values)
        assert len(set(cells)) == len(values)
        assert [*map(read, cells)] == pytest.approx(values, rel=0.05)
        assert len({len(cell.partition(".")[2]) for cell in cells if "×" not in cell}) <= 1
        assert len(set(map(ENGLISH.series_style(values), values))) == len(values)
    assert column("x", [0.1 + 0.2, 0.3]) == ["0.3", "0.3"]


@pytest.mark.parametrize("tag", ["en", "de", "fr", "hi", "pt_BR", "tr", "zh"])
def test_marks_and_patterns_agree_with_the_locale_library(tag):
    language = Language(tag)
    assert language.show(as_typed(12345678.25)) == format_decimal(12345678.25, locale=tag)
    assert language.percent(0.25, 0) == format_percent(0.25, locale=tag)
    assert language.currency(52000.5, "USD") == format_currency(
        Decimal("52000.5"), "USD", locale=tag
    )


def test_money_dates_and_lists():
    assert ENGLISH.currency(-2.675, "usd") == "−$2.68"
    assert ENGLISH.currency(52000, "JPY") == "¥52,000"
    assert GERMAN.date(datetime.date(2024, 3, 31)) == GERMAN.date("2024-03-31") == "31. März 2024"
    assert GERMAN.date("2024-03-31", "MMMM y") == "März 2024"
    assert [*map(GERMAN.date, ["Sommer 2024", "2024", "20240331x"])] == [
        "Sommer 2024",
        "2024",
        "20240331x",
    ]
    assert (ENGLISH.listed("abc"), GERMAN.listed("abc", "or")) == ("a, b and c", "a, b oder c")
    assert GERMAN.show([1.5, 2.5]) == "1,5; 2,5"


def test_labels_follow_the_language_its_plurals_and_the_user():
    assert Language("pt-BR").label("Figure") == "Figura"
    assert Language("sv").label("Figure") == "Figure"
    assert Language("de", {"Figure": "Abb."}).label("Figure") == "Abb."
    points = [Language("ru").label("{count} points", count=count) for count in (21, 3, 5)]
    assert points == ["21 балл", "3 балла", "5 баллов"]
    assert Language("ja").label("{count} points", count=1) == "1 point"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Language("german"), 'unknown language "german"'),
        (lambda: Language("en", {"figure": "Fig."}), 'Did you mean "Figure"'),
        (lambda: Language("en", {"{count} points": "{n} marks"}), "has no {n}"),
        (lambda: ENGLISH.currency(1, "$"), "not the code of a currency"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(InputError, match=re.escape(message)):
        make()


def test_every_label_in_the_source_is_listed():
    files = [*(REPOSITORY / "report").rglob("*.py"), *(REPOSITORY / "templates").rglob("*.html")]
    files += (REPOSITORY / "templates").glob("_*.md")
    text = "".join(file.read_text("utf-8") for file in files)
    used = set(re.findall(r'\blabel\(\s*"([^"]+)"', text))
    assert "Search" in used
    assert used - shipped("en").keys() == set()


@pytest.mark.parametrize("tag", TRANSLATIONS)
def test_a_translation_has_every_label_and_its_placeholders(tag):
    assert shipped(tag).keys() == shipped("en").keys()
    for english, wording in shipped(tag).items():
        usual = wording["other"] if isinstance(wording, dict) else wording
        assert set(PLACEHOLDER.findall(usual)) == set(PLACEHOLDER.findall(english))
