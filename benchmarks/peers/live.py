"""Numbers that remember the expression that made them, so that a peer can compute them again."""

from collections.abc import Callable
from typing import Any

_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "pow": "**"}


class Live:
    code: str


class _Float(Live, float): ...


class _Int(Live, int): ...


class _Text(Live, str): ...


def live(value: Any, code: str) -> Any:
    """The same results, in which each number knows its place."""
    if isinstance(value, dict):
        return {key: live(item, f"{code}[{key!r}]") for key, item in value.items()}
    if isinstance(value, list):
        return [live(item, f"{code}[{at}]") for at, item in enumerate(value)]
    kind = {float: _Float, int: _Int}.get(type(value))
    return _marked(kind(value), code) if kind else value


def live_filter(function: Callable[..., str]) -> Callable[..., Any]:
    def apply(value: Any, *arguments: Any, **keywords: Any) -> Any:
        shown = function(value, *arguments, **keywords)
        if not isinstance(value, Live):
            return shown
        listed = [*map(_code, [value, *arguments]), *(f"{k}={v!r}" for k, v in keywords.items())]
        return _marked(_Text(shown), f"language.{function.__name__}({', '.join(listed)})")

    return apply


def _marked(value: Any, code: str) -> Any:
    value.code = code
    return value


def _code(value: object) -> str:
    return value.code if isinstance(value, Live) else repr(value)


def _operator(plain: Callable[..., Any], pattern: str) -> Callable[..., Any]:
    return lambda *operands: live(plain(*operands), pattern.format(*map(_code, operands)))


for _kind, _plain in ((_Float, float), (_Int, int)):
    _patterns = {"abs": "abs({0})", "neg": "(-{0})"}
    for _name, _sign in _OPERATORS.items():
        _patterns |= {_name: f"({{0}} {_sign} {{1}})", f"r{_name}": f"({{1}} {_sign} {{0}})"}
    for _name, _pattern in _patterns.items():
        setattr(_kind, f"__{_name}__", _operator(getattr(_plain, f"__{_name}__"), _pattern))
