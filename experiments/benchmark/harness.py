"""Timing helpers that every benchmark suite shares."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("TRANSOM_PROGRAM", str(ROOT / "target" / "release" / "transom"))
TIMER = Path(PROGRAM).parent / "examples" / "timer"
# The seconds for which a measurement is repeated, here and in the Rust timer.
BUDGET = float(os.environ.setdefault("TIMER_SECONDS", "0.6"))


@dataclass
class Row:
    """One case, timed for transom and for a peer in the same run."""

    HEADER: ClassVar = "| Case | transom, s | Peer | Peer, s | Ratio | Note |\n|---|--:|---|--:|--:|---|"

    case: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""

    def __str__(self) -> str:
        theirs = self.peer_seconds
        peer = ["", ""] if theirs is None else [f"{theirs:.3g}", f"{theirs / self.seconds:.1f}x"]
        return f"| {' | '.join([self.case, f'{self.seconds:.3g}', self.peer, *peer, self.note])} |"


def data_folder() -> Path:
    """The benchmark data, which `TRANSOM_DATA` must name."""
    if "TRANSOM_DATA" not in os.environ:
        raise SystemExit("set TRANSOM_DATA to the folder of benchmark data")
    return Path(os.environ["TRANSOM_DATA"])


def fastest(measure: Callable[[], float]) -> float:
    """The least of the measurements that fit in the budget, which stretches for the first three."""
    start = time.perf_counter()
    times = [measure()]
    while time.perf_counter() - start < BUDGET * (5 if len(times) < 3 else 1):
        times.append(measure())
    return min(times)


def timed(work: Callable[[], object]) -> float:
    """The fastest wall time of `work`."""

    def measure() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return fastest(measure)


def adapt_command(source: object, target: object, method: str, options: Sequence[str] = ()) -> list[str]:
    """It runs the method alone, unless the target has labels: then it also fits the baseline, outside `fit_seconds`."""
    files = ["--source", str(source), "--target", str(target)]
    return [PROGRAM, "adapt", *files, "--method", method, "--json", "--no-assessment", *options]


def adapt(source: object, target: object, method: str, options: Sequence[str] = ()) -> dict[str, Any]:
    """Runs `transom adapt --json` once."""
    result: dict[str, Any] = json.loads(output(adapt_command(source, target, method, options)))
    return result


def output(command: Sequence[object]) -> str:
    return subprocess.run([str(part) for part in command], check=True, capture_output=True, text=True).stdout


def with_peak(command: Sequence[str]) -> tuple[str, float]:
    """What `command` prints, and its peak memory in GiB."""
    # A process inherits its parent's peak, so a small one goes between.
    watcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    text, _, peak = output([sys.executable, "-c", watcher, *command]).rstrip().rpartition("\n")
    return text, int(peak) / 2 ** (30 if sys.platform == "darwin" else 20)


def algebra_share(command: Sequence[object]) -> float | None:
    """The share of the Rust timer's time that `perf` finds in matrix products and factorisations, if it can.

    It runs on one thread, so that no time goes to waiting.
    """
    if not shutil.which("perf"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        file = f"{folder}/perf.data"
        record = ["perf", "record", "--no-buildid", "--no-bpf-event", "-e", "cpu-clock", "-F", "5000", "-o", file]
        alone = {**os.environ, "RAYON_NUM_THREADS": "1"}
        if subprocess.run([*record, *map(str, command)], capture_output=True, env=alone).returncode:
            return None
        symbols = output(["perf", "script", "-i", file, "-F", "ip,sym"]).splitlines()
    algebra = re.compile("gemm|faer|transom_linalg::(cholesky|eigen)|transom_graph::products")
    return sum(bool(algebra.search(name)) for name in symbols) / max(len(symbols), 1)


def fit_seconds(source: object, target: object, method: str, options: Sequence[str] = ()) -> float:
    """The fastest time of preprocessing, fitting and predicting through the command line."""
    return fastest(lambda: float(adapt(source, target, method, options)["fit_seconds"]))
