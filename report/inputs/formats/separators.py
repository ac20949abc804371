"""Which character separates the cells of a text file."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import dropwhile, groupby, islice
from typing import Any

from report.inputs.grid import Cells, is_comment
from report.inputs.numbers import is_gap, is_number
from report.inputs.packing import MAX_BYTES

SEPARATORS = "\t;|,"  # commas lose ties, since numbers hold them
SPACES = " "
NO_SEPARATOR = "\x1f"
SAMPLE_CHARACTERS, SAMPLE_ROWS = 200_000, 200
# With fewer rows split than this, the mark is only punctuation in a single column.
LEAST_SHARE_SPLIT = 1 / 8
LEAST_SHARE_EVEN = 1 / 2


def records(text: str, separator: str, **dialect: Any) -> Iterator[Cells]:
    csv.field_size_limit(MAX_BYTES)
    text = _trimmed(text.replace("\t", " ")) if separator == SPACES else text
    # StringIO would take four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode() + b"\n"), "utf-8", newline="")
    return map(tuple, csv.reader(lines, delimiter=separator, skipinitialspace=True, **dialect))


def find_separator(text: str, first_line: int = 1) -> str:
    """The one that gives the longest run of even rows."""
    lines = text[:SAMPLE_CHARACTERS].splitlines()[first_line - 1 :]
    sample = _trimmed("\n".join(list(dropwhile(is_comment, lines)) or lines))
    rows = {
        mark: list(islice(filter(None, records(sample, mark)), SAMPLE_ROWS))
        for mark in SEPARATORS + SPACES
    }
    best = max(SEPARATORS, key=lambda mark: _evenness(rows[mark]))
    if best == "," and _holds_decimal_commas(rows[best]):
        return NO_SEPARATOR
    if best == "\t" and _is_aligned_with_spaces(rows[best], rows[SPACES]):
        return SPACES
    split = sum(len(row) > 1 for row in rows[best])
    if split == len(rows[best]) or split > max(1, LEAST_SHARE_SPLIT * len(rows[best])):
        return best
    return SPACES if _is_spaced(rows[SPACES]) else NO_SEPARATOR


def _evenness(rows: list[Cells]) -> float:
    runs = (len(list(run)) for width, run in groupby(rows, len) if width > 1)
    return max(runs, default=0) / max(len(rows), 1)


def _holds_decimal_commas(rows: list[Cells]) -> bool:
    """Under a heading with no comma, 1,5 is one number."""
    split = [",".join(row) for row in rows if len(row) > 1]
    return bool(split) and len(rows[0]) == 1 and all(map(is_number, split))


def _is_aligned_with_spaces(by_tab: list[Cells], by_space: list[Cells]) -> bool:
    """Tabs and spaces are one to those who line up columns by eye."""
    padded = sum(
        any(re.search(r"\S  ", cell) and _are_numbers(cell.split()) for cell in row)
        for row in by_tab
    )
    is_more_even = _evenness(by_tab) < _evenness(by_space) == 1 and _are_numbers(by_space[-1])
    is_mostly_padded = 2 * padded > len(by_tab)
    return is_more_even or (is_mostly_padded and _evenness(by_space) >= _evenness(by_tab))


def _is_spaced(rows: list[Cells]) -> bool:
    if 2 * sum(map(_are_numbers, rows)) > len(rows):  # even if uneven, which is then reported
        return True
    ends_in_numbers = any(map(is_number, rows[-1])) and not is_number(" ".join(rows[-1]))
    return len(rows[0]) > 1 and ends_in_numbers and _evenness(rows) >= LEAST_SHARE_EVEN


def _are_numbers(words: Cells) -> bool:
    """Whether they are several numbers, and not one with spaces between its thousands."""
    each = all(is_number(word) or is_gap(word) for word in words)
    return len(words) > 1 and each and not is_number(" ".join(words))


def _trimmed(text: str) -> str:
    """Without the padding of aligned columns, or the # before NumPy's header."""
    return "\n".join(line.strip("# ") for line in text.splitlines())
