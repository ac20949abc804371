"""`python -m report` is the labpress command."""

import sys

from report.cli import main

if __name__ == "__main__":
    sys.exit(main())
