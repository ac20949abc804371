"""How nbgrader and Otter mark answers within a notebook's cells, and what is left without them."""

import re

# An answer, or the tests and the advice to markers that would give it away.
_EDGE = re.compile(
    r"(?P<indent>[ \t]*+)[ \t#=<!-]*+(?P<edge>BEGIN|END) +"
    r"(?P<part>SOLUTION(?: NO PROMPT)?|HIDDEN TESTS|MARK SCHEME|TESTS)\b"
)
_ANSWER_LINE = re.compile(
    r"(?P<start>[ \t]*+(?:\w[\w, ]*= |return )?).*# ?SOLUTION(?P<unprompted> NO PROMPT)?\s*"
)
_WHOLE_ANSWER = re.compile(
    r"(?m)\A\s*\*\*SOLUTION:?\*\*"
    r"|(?:^[ \t#]*|[:,\\] *)# ?SOLUTION *$"  # it heads the lines below it
    r"|# HIDDEN *$|\A# IGNORE *$|\A(?i:## *(?:hidden test|ignore) *##)"
)
_PROMPT_EDGE = re.compile(r"""(?:"{3}|'{3});? *# (?:BEGIN|END) PROMPT""")
_DIRECTIVE = re.compile(
    r"(?i)\s*(?:```otter\s+)?# *"
    r"(?:ASSIGNMENT CONFIG|(?:BEGIN|END) +(?:QUESTION|SOLUTION|TESTS|PROMPT)) *(?:\n|$)"
)


def is_directive(kind: str, source: str) -> bool:
    """Whether a cell speaks to Otter, and not to a reader."""
    is_raw = kind == "raw" or source.startswith("```otter")
    return is_raw and bool(_DIRECTIVE.match(source)) and len(_edges(source.upper())) <= 1


def is_whole_answer(source: str) -> bool:
    return bool(_WHOLE_ANSWER.search(source))


def marks_answers(source: str) -> bool:
    return bool(_edges(source)) or marks_solution(source)


def marks_solution(source: str) -> bool:
    """Unlike hidden tests or a mark scheme, this says that the rest of the cell is no answer."""
    has_region = any(mark["part"].startswith("SOLUTION") for mark in _edges(source))
    return has_region or any(map(_ANSWER_LINE.fullmatch, source.split("\n")))


def still_open(source: str, before: tuple[str, ...] = ()) -> tuple[str, ...]:
    """The kinds of answer that have begun and not ended, given those that had before `source`."""
    opened = list(before)
    for mark in _edges(source):
        part = mark["part"].removesuffix(" NO PROMPT")
        if mark["edge"] == "BEGIN":
            opened.append(part)
        elif part in opened:
            opened.remove(part)
    return tuple(opened)


def has_clear_marks(source: str) -> bool:
    """Whether each of its answers ends within it, and no marked line is part of a longer one."""
    lines = filter(_ANSWER_LINE.fullmatch, source.split("\n"))
    if any(sum(map(line.count, "([{")) != sum(map(line.count, ")]}")) for line in lines):
        return False
    edges = [mark["edge"] for mark in _edges(source)]
    return edges == ["BEGIN", "END"] * (len(edges) // 2) and not still_open(source)


def without_answers(source: str, gap: str) -> str:
    """Of a source with clear marks. `gap` stands where the student is to write."""
    kept, is_secret = [], False
    for line in source.split("\n"):
        if mark := _EDGE.match(line):
            is_secret = mark["edge"] == "BEGIN"
            if is_secret and mark["part"] == "SOLUTION":
                kept.append(mark["indent"] + gap)
        elif is_secret or _PROMPT_EDGE.search(line):
            continue
        elif not (answer := _ANSWER_LINE.fullmatch(line)):
            kept.append(line)
        elif not answer["unprompted"]:
            kept.append(answer["start"] + gap)
    return "\n".join(kept)


def _edges(source: str) -> list[re.Match[str]]:
    return [mark for line in source.split("\n") if (mark := _EDGE.match(line))]
