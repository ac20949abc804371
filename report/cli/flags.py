"""An experiment's parameters as flags of `labpress run`."""

import argparse
from collections.abc import Sequence

from report.cli.arguments import add_options
from report.errors import InputError
from report.project.model import Typed
from report.results import Json


def read_flags(words: Sequence[str]) -> dict[str, Typed]:
    """Each flag with the words after it. The experiment's signature gives them their types."""
    found: dict[str, list[str]] = {}
    current = None
    for word in words:
        if word.startswith("--") and word != "--":
            flag, equals, value = word.removeprefix("--").partition("=")
            current = found.setdefault(flag.replace("-", "_"), [])
            current += [value] if equals else []
        elif current is None:
            raise InputError(f'"{word}" follows no flag. Write parameters as --name value.')
        else:
            current.append(word)
    return {name: Typed(tuple(values)) for name, values in found.items()}


def print_help(experiment: str, about: Json) -> None:
    parser = argparse.ArgumentParser(
        prog=f"labpress run {experiment}",
        usage="%(prog)s [--PARAM VALUE ...] [--out DIR] [--no-pdf] [--quiet]",
        description=about["summary"],
        epilog="A file may be followed by options for reading it: "
        "--data a.csv encoding=cp1250 header=3",
        conflict_handler="resolve",
    )
    add_options(parser, ["--out", "--no-pdf", "--quiet"])
    group = parser.add_argument_group("parameters")
    for name, flag in about["flags"].items():
        text = f"{flag['help']} ({flag['kind']}{flag['default']})".replace("%", "%%")
        group.add_argument(f"--{name.replace('_', '-')}", metavar="VALUE", help=text)
    parser.print_help()
