"""The bounds that a report's values must keep before anything is published."""

from collections.abc import Iterator
from pathlib import Path

from report.errors import BuildError, nearest
from report.project.model import Guard, Report
from report.results import Json, Results, flatten


def check_guards(report: Report, results: Path) -> None:
    if report.guards:
        values = flatten(Results.load(results).values)
        if broken := [problem for guard in report.guards for problem in _broken(guard, values)]:
            raise BuildError(f"{report.name}: {' '.join(broken)}")


def _broken(guard: Guard, values: Json) -> Iterator[str]:
    value = values.get(guard.name)
    if guard.name not in values:
        yield f"The expected value {guard.name} is missing. {nearest(guard.name, values)}"
    elif not isinstance(value, int | float):
        yield f"{guard.name} is {'missing' if value is None else repr(value)}, not a finite number."
    elif guard.min is not None and value < guard.min:
        yield f"{guard.name} is {value}, below the expected min of {guard.min}."
    elif guard.max is not None and value > guard.max:
        yield f"{guard.name} is {value}, above the expected max of {guard.max}."
