"""`python -m translator` is the `shader-translator` command."""

import sys

from translator.cli.main import run

if __name__ == "__main__":
    sys.exit(run())
