"""Printed text as a terminal leaves it: progress bars at their last state, and no escapes."""

import re

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|.)?")
_UNPRINTABLE = re.compile(r"[\0-\x07\x0b\x0c\x0e-\x1f\x7f]")


def settled(printed: str) -> str:
    plain = _UNPRINTABLE.sub("", _ESCAPE.sub("", printed))
    lines = (_overwritten(line).expandtabs().rstrip() for line in plain.split("\n"))
    return "\n".join(lines).strip("\n")


def _overwritten(line: str) -> str:
    """A return takes the cursor to the start of the line, and a backspace one place back."""
    shown, cursor = "", 0
    for piece in re.split(r"(\r|\x08+)", line):
        if piece == "\r":
            cursor = 0
        elif piece.startswith("\b"):
            cursor = max(0, cursor - len(piece))
        else:
            shown = shown[:cursor] + piece + shown[cursor + len(piece) :]
            cursor += len(piece)
    return shown
