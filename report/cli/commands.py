"""What each command calls, and what it says afterwards."""

import os
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from report import api
from report.cli.flags import print_help, read_flags
from report.cli.progress import Progress
from report.errors import BuildError


def build(options: Namespace, progress: Progress) -> None:
    site = api.build(
        options.project,
        only=options.names,
        out=options.out,
        pdf=not options.no_pdf,
        force=options.force,
        keep_going=options.keep_going,
        overwrite=options.overwrite,
        jobs=options.jobs,
        handout=options.handout,
        public=options.public,
        history=options.history,
        listener=progress,
    )
    outcome = "Published" if site.changed else "Up to date:"
    progress.say(f"{outcome} {_shown(site.folder / 'index.html')}")
    if site.links:
        progress.say(f"Each student's link is in {', '.join(str(_shown(f)) for f in site.links)}")


def run(options: Namespace, progress: Progress) -> None:
    if {"-h", "--help"} & set(options.flags):
        print_help(options.experiment, api.describe(options.experiment))
        return
    params, pdf = read_flags(options.flags), not options.no_pdf
    report = api.run(options.experiment, params, out=options.out, pdf=pdf, listener=progress)
    for file in filter(None, [report.page, report.pdf]):
        progress.say(f"Published {_shown(file)}")


def new(options: Namespace, progress: Progress) -> None:
    from report.project.scaffold import create_project

    create_project(options.folder, options.study)
    progress.say(f"Made {options.folder}. In that folder, run: labpress serve")


def serve(options: Namespace, progress: Progress) -> None:
    from report.preview.session import Preview

    Preview(options.project, options.handout, progress, progress.say).serve(options.port)


def verify(options: Namespace, progress: Progress) -> None:
    if found := api.verify(options.project, out=options.out, listener=progress):
        raise BuildError("\n  ".join(["The site differs from a fresh computation:", *found]))
    progress.say("Every published value and table matches a fresh computation.")


def _shown(path: Path) -> Path:
    return path.relative_to(os.getcwd()) if path.is_relative_to(os.getcwd()) else path


COMMANDS: dict[str, Callable[[Namespace, Progress], None]] = {
    command.__name__: command for command in (build, run, new, serve, verify)
}
