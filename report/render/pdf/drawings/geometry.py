"""SVG's outlines, transforms and colours, as PDF writes them."""

import re
from collections.abc import Mapping
from functools import cache
from math import cos, radians, sin

from tinycss2.color3 import parse_color

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_STEP = re.compile(r"([A-DF-Za-df-z])([^A-DF-Za-df-z]*)")
_OPERATORS = {("M", 2): "m", ("L", 2): "l", ("C", 6): "c", ("Z", 0): "h", ("z", 0): "h"}


class UnusualSvgError(Exception):
    """The image uses more of SVG than plots and formulas do, so it is left to WeasyPrint."""


def numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]


def length(text: str) -> float:
    try:
        return float(text.removesuffix("px"))
    except ValueError:
        raise UnusualSvgError(text) from None


def operation(operator: str, *operands: float) -> str:
    """PDF's numbers have no exponents."""
    return " ".join([*(f"{operand:.4f}".rstrip("0") for operand in operands), operator])


def outline(tag: str, attributes: Mapping[str, str]) -> str:
    def lengths(*names: str) -> list[float]:
        return [length(attributes.get(name, "0")) for name in names]

    if tag == "path":
        return _path(attributes.get("d", ""))
    if tag == "rect":
        return operation("re", *lengths("x", "y", "width", "height"))
    if tag == "line":
        return f"{operation('m', *lengths('x1', 'y1'))} {operation('l', *lengths('x2', 'y2'))}"
    raise UnusualSvgError(tag)


@cache
def _path(data: str) -> str:
    steps, here = [], [0.0, 0.0]
    for command, text in _STEP.findall(data):
        at = numbers(text)
        if command == "Q" and len(at) == 4:  # as a cubic, the only curve that PDF has
            ends = zip(here + at[2:], at[:2] * 2, strict=True)
            command, at = "C", [(end + 2 * control) / 3 for end, control in ends] + at[2:]
        if (command, len(at)) not in _OPERATORS:
            raise UnusualSvgError(command)
        steps.append(operation(_OPERATORS[command, len(at)], *at))
        here = at[-2:] or here
    return "\n".join(steps)


def transform(text: str) -> str:
    matrices: list[list[float]] = []
    for name, arguments in re.findall(r"(\w+)\s*\(([^)]*)\)", text):
        match name, numbers(arguments):
            case "matrix", [_, _, _, _, _, _] as matrix:
                matrices.append(matrix)
            case "translate", [x, *y]:
                matrices.append([1, 0, 0, 1, x, sum(y)])
            case "scale", [x, *y]:
                matrices.append([x, 0, 0, y[0] if y else x, 0, 0])
            case "rotate", [degrees, *centre]:
                c, s = cos(radians(degrees)), sin(radians(degrees))
                across, down = centre or (0, 0)
                matrices += [[c, s, -s, c, across, down], [1, 0, 0, 1, -across, -down]]
            case _:
                raise UnusualSvgError(name)
    return " ".join(operation("cm", *matrix) for matrix in matrices)


@cache
def colour(text: str, operator: str) -> str:
    parsed = parse_color("black" if text == "currentColor" else text)
    if not isinstance(parsed, tuple) or parsed[3] != 1:
        raise UnusualSvgError(text)
    return operation(operator, *parsed[:3])
