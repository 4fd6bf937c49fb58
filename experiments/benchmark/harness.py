"""Timing helpers that every benchmark suite shares."""

import json
import os
import subprocess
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
    peer: str
    peer_seconds: float
    note: str = ""

    def __str__(self) -> str:
        ratio = self.peer_seconds / self.seconds
        cells = [self.case, f"{self.seconds:.3g}", self.peer, f"{self.peer_seconds:.3g}", f"{ratio:.1f}x", self.note]
        return f"| {' | '.join(cells)} |"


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


def adapt(source: object, target: object, method: str, options: Sequence[str] = ()) -> dict[str, Any]:
    """Runs `transom adapt --json` once."""
    command = [PROGRAM, "adapt", "--source", str(source), "--target", str(target), "--method", method, "--json"]
    result: dict[str, Any] = json.loads(subprocess.run([*command, *options], check=True, capture_output=True).stdout)
    return result


def fit_seconds(source: object, target: object, method: str, options: Sequence[str] = ()) -> float:
    """The fastest time of preprocessing, fitting and predicting through the command line."""
    return fastest(lambda: float(adapt(source, target, method, options)["fit_seconds"]))
