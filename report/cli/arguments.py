"""The commands and their options."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from report import __version__
from report.errors import InputError, nearest

_LAST_PORT = 65535


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"must be a whole number of 1 or more, not {text!r}")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > _LAST_PORT:
        raise argparse.ArgumentTypeError(f"must be a number from 0 to {_LAST_PORT}, not {text!r}")
    return int(text)


_SWITCH = {"action": "store_true"}
_FOLDER = {"type": Path, "metavar": "DIR"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "--project": _FOLDER | {"default": Path(), "help": "the project's folder (default: this one)"},
    "--out": _FOLDER | {"help": "the site's folder"},
    "--no-pdf": _SWITCH | {"help": "write pages only"},
    "--force": _SWITCH | {"help": "rebuild even what has not changed"},
    "--jobs": {"type": _positive, "metavar": "N", "help": "how many reports to work on at once"},
    "--handout": _SWITCH | {"help": "leave out the solutions, and write to handout/"},
    "--public": _SWITCH
    | {"help": "assignments as handouts and other reports whole, written to public/"},
    "--keep-going": _SWITCH | {"help": "publish the reports that build, even if others fail"},
    "--overwrite": _SWITCH | {"help": "replace files that are in the way or were changed by hand"},
    "--history": {"type": Path, "metavar": "FILE", "help": "keep the history in this file"},
    "--quiet": _SWITCH | {"help": "print only on failure"},
    "--port": {"type": _port, "metavar": "N", "help": "default: 8000, or any free one if taken"},
    "--from": {"dest": "study", "metavar": "EXPERIMENT", "help": "a bundled study to copy"},
    "folder": _FOLDER | {"help": "where to make the project"},
    "experiment": {
        "metavar": "EXPERIMENT",
        "help": "an experiment's name or a notebook; see its own flags with EXPERIMENT --help",
    },
    "names": {"nargs": "*", "metavar": "NAME", "help": "only these reports, and those they use"},
}
_COMMANDS = {
    "build": (
        "build the reports of a project into site/",
        "names --project --out --no-pdf --force --keep-going --overwrite --jobs "
        "--handout --public --history --quiet",
    ),
    "run": (
        "build one report into runs/EXPERIMENT/",
        "experiment --out --no-pdf --quiet",
    ),
    "new": ("make a small working project", "folder --from"),
    "serve": ("preview the site, and rebuild it on every change", "--project --port --handout"),
    "verify": ("recompute, and list each published value that differs", "--project --out --quiet"),
}


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="labpress", description="Turns Python experiments into a web site and PDFs."
    )
    parser.add_argument("--version", action="version", version=f"labpress {__version__}")
    parser.set_defaults(quiet=False)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    first, *rest = arguments or ["--help"]
    if first not in _COMMANDS and not first.startswith("-"):
        raise InputError(f'There is no command "{first}". {nearest(first, _COMMANDS)}')
    # After an experiment's name, --help is about that experiment.
    names_experiment = first == "run" and any(not word.startswith("-") for word in rest)
    for name, (summary, options) in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=summary,
            allow_abbrev=False,
            add_help=not names_experiment,
        )
        add_options(command, options.split())

    parsed, flags = parser.parse_known_args([first, *rest])
    if first == "build":  # argparse takes only the names that stand together
        parsed.names += [word for word in flags if not word.startswith("-")]
        flags = [word for word in flags if word.startswith("-")]
    parsed.flags = flags
    if parsed.flags and first != "run":
        flag, known = parsed.flags[0], _COMMANDS[first][1].split()
        hint = nearest(flag, [option for option in known if option.startswith("-")])
        raise InputError(f'{first} does not take "{flag}". {hint}')
    return parsed


def add_options(parser: argparse.ArgumentParser, names: Sequence[str]) -> None:
    for name in names:
        parser.add_argument(name, **_OPTIONS[name])
