"""How a file turned out to be written, kept with its table so that a second file can follow it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from report.inputs.numbers import Mark

ATTRIBUTE = "labpress.conventions"


@dataclass(frozen=True)
class Conventions:
    """None, or nothing listed, where the file gave no sign."""

    encoding: str | None = None
    separator: str | None = None
    header: Sequence[int] | None = None
    gaps: Sequence[str] = ()
    text: Sequence[str] = ()
    marks: Sequence[Mark] = ()
    day_first: bool | None = None
    coded: Sequence[str] = ()  # the columns in which NA is a code

    @classmethod
    def from_attrs(cls, attrs: Mapping[Any, Any]) -> Self:
        return cls(**json.loads(attrs.get(ATTRIBUTE, "{}")))

    def as_attrs(self) -> dict[Any, Any]:
        # As one string, because pandas copies a table's attrs deeply in each operation.
        return {ATTRIBUTE: json.dumps(asdict(self))}
