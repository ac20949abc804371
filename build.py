"""Build this repository's reports. Takes the options of `labpress build`."""

import sys
from pathlib import Path

from report.cli import main

if __name__ == "__main__":
    sys.exit(main(["build", "--project", str(Path(__file__).resolve().parent), *sys.argv[1:]]))
