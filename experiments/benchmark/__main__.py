"""Times transom beside its peers: `python experiments/benchmark [SUITE...]`.

A suite is a module `suite_NAME.py` whose `run()` yields rows. With no names, every suite runs.
"""

import importlib
import sys
from pathlib import Path

SUITES = sorted(path.stem.removeprefix("suite_") for path in Path(__file__).parent.glob("suite_*.py"))

if unknown := [name for name in sys.argv[1:] if name not in SUITES]:
    raise SystemExit(f"unknown suite {unknown[0]!r}; choose from {', '.join(SUITES)}")
print("| Case | transom, s | Peer | Peer, s | Ratio | In linear algebra | Note |\n|---|--:|---|--:|--:|--:|---|")
for name in sys.argv[1:] or SUITES:
    for row in importlib.import_module(f"suite_{name}").run():
        print(row, flush=True)
