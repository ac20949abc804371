"""The labels in labels/, each under its English wording, with a user's own on top."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from report.errors import InputError, nearest

Label = str | dict[str, str]
"""A wording, or one for each plural form of the language."""

FOLDER = Path(__file__).with_name("labels")
PLACEHOLDER = re.compile(r"\{(\w+)\}")


def labels_for(tag: str, overrides: Mapping[str, str]) -> dict[str, Label]:
    english = shipped("en")
    for name, wording in overrides.items():
        if name not in english:
            raise InputError(f'report.toml: there is no label "{name}". {nearest(name, english)}')
        for unknown in set(PLACEHOLDER.findall(wording)) - set(PLACEHOLDER.findall(name)):
            raise InputError(f'report.toml: the label "{name}" has no {{{unknown}}} to fill in.')
    language = re.split("[-_]", tag.lower())[0]
    return {**english, **shipped(language), **overrides}


def shipped(language: str) -> Mapping[str, Label]:
    file = FOLDER / f"{language}.toml"
    return tomllib.loads(file.read_text("utf-8")) if is_shipped(language) else {}


def is_shipped(language: str) -> bool:
    return (FOLDER / f"{language}.toml").is_file()
