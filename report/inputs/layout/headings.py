"""The columns' names, from a header of one row or of several."""

from collections.abc import Iterable, Sequence

from report.inputs.grid import Merge, Row, is_comment, is_value


def headings(rows: Sequence[Row], merges: Sequence[Merge]) -> list[str]:
    """Each column's name: its groups' names and its own, from the top down."""
    width = max((len(row.cells) for row in rows), default=0)
    names: list[list[str]] = [[] for _ in range(width)]
    for level, row in enumerate(rows, 1):
        cells = _spread(row, rows[level:], merges, width)
        for parts, cell in zip(names, cells, strict=True):
            if cell and cell not in parts[-1:]:
                parts.append(cell)
    found = [" ".join(" ".join(parts).split()) for parts in names]
    if found and is_comment(found[0]) and found[0] != "#":
        found[0] = found[0].lstrip("# ")
    return found


def fold(name: object) -> str:
    """A column's name as it is compared: case and spacing do not matter."""
    return " ".join(str(name).split()).casefold()


def folded(names: Iterable[object]) -> set[str]:
    return set(map(fold, [names] if isinstance(names, str) else names))


def is_over_groups(upper: Row, lower: Row, merges: Sequence[Merge]) -> bool:
    """Whether the upper row names groups of the lower row's columns, and so is no title."""
    columns = [at for at in range(len(lower.cells)) if lower.cell(at)]
    labels = [at for at in range(len(upper.cells)) if upper.cell(at)]
    if len(columns) < 2 or upper.filled[0].endswith(":") or is_comment(upper.filled[0]):
        return False
    is_from_the_margin = len(labels) == 1 and labels[0] <= columns[0]
    if spans := _spans(upper, merges):
        covers_all = any(across.start <= columns[0] and columns[-1] in across for across in spans)
        return len(labels) > 1 or not (covers_all or is_from_the_margin)
    if is_from_the_margin or len(upper.cells) < columns[-1]:
        return False
    is_ambiguous_alone = len(set(lower.filled)) < len(columns) and not set(columns) <= set(labels)
    repeats = len(set(upper.filled)) < len(labels) or is_ambiguous_alone
    # As a merged header is left when it is saved as text: site,Rain,,Sun, over ,min,max,min,max
    names_a_blank = any(not lower.cell(at) and not is_value(upper.cell(at)) for at in labels)
    has_hole = any(not upper.cell(at) for at in columns if at < labels[-1])
    return repeats or (names_a_blank and has_hole)


def _spans(row: Row, merges: Sequence[Merge]) -> list[range]:
    return [
        merge.columns
        for merge in merges
        if merge.rows.start == row.number and len(merge.columns) > 1 and row.cell(merge.columns[0])
    ]


def _spread(row: Row, lower: Sequence[Row], merges: Sequence[Merge], width: int) -> list[str]:
    """The row, with each group's name over all of its columns."""
    cells = [row.cell(at) for at in range(width)]
    if not lower:
        return cells
    is_headed_below = [any(other.cell(at) for other in lower) for at in range(width)]
    if spans := _spans(row, merges):
        for across in spans:
            for at in range(across.start + 1, min(across.stop, width)):
                cells[at] = cells[across.start] if is_headed_below[at] else ""
        return cells
    for at in range(1, width):
        if not cells[at] and is_headed_below[at - 1] and is_headed_below[at]:
            cells[at] = cells[at - 1]
    return cells
