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
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("TRANSOM_PROGRAM", str(ROOT / "target" / "release" / "transom"))


@dataclass
class Row:
    """One case, timed for transom and for a peer in the same run."""

    case: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""
    algebra: float | None = None
    """The share of transom's time in matrix products and factorisations."""

    def __str__(self) -> str:
        theirs = self.peer_seconds
        peer = ["", ""] if theirs is None else [f"{theirs:.3g}", f"{theirs / self.seconds:.1f}x"]
        algebra = "" if self.algebra is None else f"{self.algebra:.0%}"
        return f"| {' | '.join([self.case, f'{self.seconds:.3g}', self.peer, *peer, algebra, self.note])} |"


def data_folder() -> Path:
    """The benchmark data, which `TRANSOM_DATA` must name."""
    if "TRANSOM_DATA" not in os.environ:
        raise SystemExit("set TRANSOM_DATA to the folder of benchmark data")
    return Path(os.environ["TRANSOM_DATA"])


def fastest(measure: Callable[[], float], budget: float = 2.0, most: int = 5) -> float:
    """The least of up to `most` measurements, stopping once `budget` seconds are spent."""
    start = time.perf_counter()
    times = [measure()]
    while len(times) < most and time.perf_counter() - start < budget:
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
    return [PROGRAM, "adapt", "--source", str(source), "--target", str(target), "--method", method, "--json", *options]


def adapt(source: object, target: object, method: str, options: Sequence[str] = ()) -> dict[str, Any]:
    """Runs `transom adapt --json` once."""
    result: dict[str, Any] = json.loads(output(adapt_command(source, target, method, options)))
    return result


def output(command: Sequence[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def with_peak(command: Sequence[str]) -> tuple[str, float]:
    """What `command` prints, and its peak memory in GiB."""
    # A process inherits its parent's peak, so a small one goes between.
    watcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    text, _, peak = output([sys.executable, "-c", watcher, *command]).rstrip().rpartition("\n")
    return text, int(peak) / 2 ** (30 if sys.platform == "darwin" else 20)


def algebra_share(command: Sequence[str]) -> float | None:
    """The share of a transom command's time that `perf` finds in matrix products and factorisations, if it can.

    The command runs on one thread, so that no time goes to waiting. Starting up and reading files count as the rest.
    """
    if not shutil.which("perf"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        file = f"{folder}/perf.data"
        record = ["perf", "record", "--no-buildid", "--no-bpf-event", "-e", "cpu-clock", "-F", "5000", "-o", file]
        if subprocess.run([*record, *command, "--threads", "1"], capture_output=True).returncode:
            return None
        symbols = output(["perf", "script", "-i", file, "-F", "ip,sym"]).splitlines()
    algebra = re.compile("gemm|faer|transom_linalg::(cholesky|householder|tridiagonal)")
    return sum(bool(algebra.search(name)) for name in symbols) / max(len(symbols), 1)


def fit_seconds(source: object, target: object, method: str, options: Sequence[str] = ()) -> float:
    """The fastest time of preprocessing, fitting and predicting through the command line."""
    return fastest(lambda: float(adapt(source, target, method, options)["fit_seconds"]))
