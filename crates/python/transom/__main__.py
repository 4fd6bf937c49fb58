"""The `transom` command."""

import sys

from . import _engine


def main() -> int:
    return _engine.command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
