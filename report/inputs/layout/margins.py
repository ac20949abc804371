"""What lies under a table and is no part of it: notes, totals and stray cells."""

import math
import re
import warnings
from itertools import pairwise

from report.inputs.grid import Row, is_comment, is_value, quoted, span
from report.inputs.numbers import MARKS, Mark, spell
from report.inputs.options import option

ROWS_SEARCHED = 200
WORDS_IN_A_SENTENCE = 6
LEAST_ROWS_SUMMED = 3  # with fewer, a sum may be chance
# No table has this many empty rows inside it.
FAR_ROWS = 20
_SOURCE = re.compile(r"(?i)(sources?|notes?|footnotes?|quelle|fuente|fonte|bron) ?:|©|[-_=]{5}")
_FOOTNOTE = re.compile(r"\*+ ?\w+ |\(?[\da-z]\) |`")
_TOTAL = re.compile(
    r"(?i)((grand )?totals?|sum(me|ma)?|(ins)?gesamt|totaal|totale|totalt|итого|всего|合计|合計):?"
)
_MEAN = re.compile(r"(?i)(average|avg\.?|mean|mittelwert|durchschnitt|moyenne|media|promedio):?")
_MOST_DECIMALS = 15
_ROUNDING = 0.501  # of the last digit: a half, and room for binary fractions


def without_footer(name: str, body: list[Row], width: int) -> list[Row]:
    """The rows of data. Only a note that says it is one is left out without a word."""
    start = max(len(body) - ROWS_SEARCHED, 0)
    rows = body[start:]
    end = noted = _notes_start(rows, width) if width > 1 else len(rows)
    if noted < len(rows) and _says_it_is_a_note(rows[noted]) and not rows[noted].has_values:
        rows = rows[:noted]
    while end > 1:
        if (stray := _strays_start(rows[:end], width)) < end:
            end = stray
        elif width > 1 and _holds_totals(rows[end - 1], body[: start + end - 1]):
            end -= 1
            break
        else:
            break
    if end < len(rows):
        warnings.warn(
            f"{name}: left out {span(rows[end:])}, under the table: "
            f"{quoted(', '.join(rows[end].filled))}. Confirm it with "
            f"{option('last_row', rows[end - 1].number)}, or give a later row.",
            stacklevel=2,
        )
    return body[: start + end]


def _notes_start(rows: list[Row], width: int) -> int:
    """Where the closing rows of text begin."""
    prose = len(rows)
    while prose > 1 and _may_be_prose(rows[prose - 1], width):
        prose -= 1
    starts = (at for at in range(prose, len(rows)) if _opens_notes(rows[at], rows[at - 1]))
    return next(starts, len(rows))


def _may_be_prose(row: Row, width: int) -> bool:
    is_narrow = len(row.filled) == 1 or len(row.cells) < width
    return (is_narrow and not row.has_values) or _says_it_is_a_note(row)


def _says_it_is_a_note(row: Row) -> bool:
    first = row.filled[0]
    is_rule_in_data = first[0] in "-_=" and len(row.filled) > 1
    is_remark = is_comment(first) and first != "#" and not row.has_values
    return is_remark or (_SOURCE.match(first) is not None and not is_rule_in_data)


def _opens_notes(row: Row, above: Row) -> bool:
    """A name with nothing beside it is a row with gaps. A note shows itself by more than that."""
    text = row.filled[0]
    words = len(text.split())
    lacks_separators = len(row.cells) == 1 < len(above.cells)
    is_among_values = is_value(above.cell(0)) and bool(row.cell(0))
    is_out_of_place = words > 1 and (lacks_separators or is_among_values)
    is_sentence = words >= WORDS_IN_A_SENTENCE or _FOOTNOTE.match(text) is not None
    return _says_it_is_a_note(row) or is_out_of_place or (is_sentence and bool(row.cell(0)))


def _holds_totals(row: Row, above: list[Row]) -> bool:
    """By its label, or where it has none by being the sum of the rows above."""
    if _TOTAL.fullmatch(row.filled[0]):
        return True
    if _MEAN.fullmatch(row.filled[0]):  # which is also a grade, so the numbers must bear it out
        return any(_holds_means(row, above, mark) for mark in MARKS)
    label = next(at for at in range(len(above[-1].cells)) if above[-1].cell(at))
    if row.cell(label) or len(above) < LEAST_ROWS_SUMMED:
        return False
    places = [at for at in range(len(row.cells)) if row.cell(at)]
    return all(any(_is_sum(row, above, at, mark) for mark in MARKS) for at in places)


def _holds_means(row: Row, above: list[Row], mark: Mark) -> bool:
    places = [at for at in range(len(row.cells)) if _numbers([row], at, mark)]
    return bool(places) and all(_is_mean(row, above, at, mark) for at in places)


def _is_sum(row: Row, above: list[Row], at: int, mark: Mark) -> bool:
    stated = sum(_numbers([row], at, mark))
    return stated != 0 and math.isclose(stated, sum(_numbers(above, at, mark)))


def _is_mean(row: Row, above: list[Row], at: int, mark: Mark) -> bool:
    """To as many decimals as it has."""
    (stated,), numbers = _numbers([row], at, mark), _numbers(above, at, mark)
    if len(numbers) < LEAST_ROWS_SUMMED:
        return False
    decimals = next((n for n in range(_MOST_DECIMALS) if round(stated, n) == stated), math.inf)
    last_digit = 10.0**-decimals
    return math.isclose(stated, sum(numbers) / len(numbers), abs_tol=_ROUNDING * last_digit)


def _numbers(rows: list[Row], at: int, mark: Mark) -> list[float]:
    cells = (row.cell(at) for row in rows)
    return [spelling.read(cell) for cell in cells if (spelling := spell(cell).get(mark))]


def _strays_start(rows: list[Row], width: int) -> int:
    """Where the last rows begin, if empty rows set them apart and they are unlike the table's."""
    steps = [below.number - above.number for above, below in pairwise(rows)]
    usual_step = min(steps)
    breaks = [at for at, step in enumerate(steps, 1) if step > usual_step]
    if not breaks:
        return len(rows)
    table, rest = rows[: breaks[-1]], rows[breaks[-1] :]
    fullest = max(len(row.filled) for row in rest)
    emptiest = min(len(row.filled) for row in table[: breaks[0]])
    is_sparse = fullest < emptiest and (fullest <= width / 2 or not rest[0].cell(0))
    is_far = steps[breaks[-1] - 1] > FAR_ROWS
    return len(table) if (is_sparse or is_far) and len(rest) <= len(table) else len(rows)
