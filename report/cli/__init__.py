"""The labpress command: arguments, progress and messages."""

import gc
import signal
import sys
from collections.abc import Sequence

from report.cli.arguments import parse
from report.cli.commands import COMMANDS
from report.cli.progress import Progress
from report.errors import LabpressError


def main(arguments: Sequence[str] | None = None) -> int:
    gc.freeze()  # or a short build spends a tenth of its time collecting the imports at exit
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        options = parse(sys.argv[1:] if arguments is None else arguments)
        with Progress(is_quiet=options.quiet) as progress:
            COMMANDS[options.command](options, progress)
    except LabpressError as error:
        return _fail(str(error), error.status)
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        return _fail(f"{error.strerror or error}{place}", 1)
    except KeyboardInterrupt:
        return _fail("Interrupted.", 1)
    return 0


def _fail(message: str, status: int) -> int:
    print(f"labpress: {message}", file=sys.stderr)
    return status
