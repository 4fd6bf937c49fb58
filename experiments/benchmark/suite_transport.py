"""SOT, OTDA and Sinkhorn beside scikit-learn and POT, and SOT beside OTDA."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import ot
import transport_peers as peers
from harness import PROGRAM, ROOT, Row, adapt, data_folder, fastest, fit_seconds, timed
from transport_peers import Array

Domain = tuple[Array, Array]
SINKHORN = Path(PROGRAM).parent / "examples" / "sinkhorn"


def clusters(rows: int, features: int, classes: int) -> tuple[Domain, Domain]:
    """Two domains of `rows` each. A class is three overlapping clusters, and each cluster moves a little."""
    rng = np.random.default_rng(0)
    centers = rng.normal(size=(3 * classes, features)) * 4 / np.sqrt(features)
    spreads = rng.uniform(0.5, 1.5, size=centers.shape)

    def domain(means: Array) -> Domain:
        members = rng.integers(len(means), size=rows)
        return means[members] + spreads[members] * rng.normal(size=(rows, features)), members // 3

    return domain(centers), domain(centers + rng.normal(size=centers.shape) / np.sqrt(features) + 0.5)


def body_position(name: str, subjects: Sequence[int]) -> Domain:
    arrays = np.load(data_folder() / "activity" / f"dsads_{name}.npz")
    kept = np.isin(arrays["subject"], subjects)
    return arrays["X"][kept].astype(float), np.unique(arrays["y"], return_inverse=True)[1][kept]


def save(folder: Path, domains: tuple[Domain, Domain]) -> tuple[Path, Path]:
    paths = folder / "source.npz", folder / "target.npz"
    for path, (rows, labels) in zip(paths, domains, strict=True):
        np.savez(path, X=rows, y=labels)
    return paths


def compare(
    case: str, folder: Path, domains: tuple[Domain, Domain], method: list[str], ways: list[Callable[..., Array]]
) -> Row:
    """`method` is a name and its options. The peer gets the fastest of its `ways`."""
    (source, labels), (target, truth) = domains
    files, name, options = save(folder, domains), method[0], method[1:]
    ours, theirs = [], []

    def run_ours() -> float:
        ours.append(adapt(*files, name, options))
        return float(ours[-1]["fit_seconds"])

    def run_peer(way: Callable[..., Array]) -> None:
        theirs.append(np.mean(way(source, labels, target) == truth))

    seconds, peer_seconds = fastest(run_ours), min(timed(partial(run_peer, way)) for way in ways)
    note = f"accuracy {100 * ours[0]['accuracy']:.1f} and {100 * theirs[0]:.1f}"
    return Row(case, seconds, "scikit-learn and POT", peer_seconds, note)


def sot_rows(folder: Path) -> Iterator[Row]:
    ways: list[Callable[..., Array]] = [partial(peers.sot, jobs=1), partial(peers.sot, jobs=-1)]
    source, target = clusters(100, 2, 2)
    peers.sot(*source, target[0], jobs=-1)  # Starts the worker processes.
    for rows, features, classes in [(2_000, 40, 4), (50_000, 40, 4), (2_000, 256, 10)]:
        case = f"sot, {rows:,} x {features} a domain"
        yield compare(case, folder, clusters(rows, features, classes), ["sot"], ways)


def otda_rows(folder: Path) -> Iterator[Row]:
    for name, rows, eta in [("entropic", 2_000, 0), ("entropic", 50_000, 0), ("group lasso", 2_000, 0.3)]:
        case, method = f"otda, {name}, {rows:,} x 40 a domain", ["otda", "--set", f"eta={eta}"]
        yield compare(case, folder, clusters(rows, 40, 4), method, [partial(peers.otda, eta=eta)])


def sinkhorn_row(folder: Path, rows: int, features: int, lam: float) -> Row:
    (source, _), (target, _) = clusters(rows, features, 4)
    cost, weights, file = peers.costs(source, target), ot.unif(rows), folder / "costs.npy"
    np.save(file, cost)
    solve = partial(ot.sinkhorn, weights, weights, cost, lam, numItermax=100_000, stopThr=1e-9)
    expected = (solve() * cost).sum()

    def measure() -> float:
        output = subprocess.run([SINKHORN, file, str(lam), "1e-9"], check=True, capture_output=True).stdout
        seconds, total, residual = map(float, output.split())
        if residual > 1e-9 or abs(total - expected) > 1e-6:
            raise SystemExit(f"the plans differ: they cost {total} and {expected}")
        return seconds

    case = f"Sinkhorn, {rows:,} x {rows:,}, {features} features, lambda {lam}"
    return Row(case, fastest(measure), "POT", timed(solve), "tolerance 1e-9; transom's norm is the stricter")


def sinkhorn_rows(folder: Path) -> Iterator[Row]:
    if not SINKHORN.exists():
        build = ["cargo", "build", "--release", "--package", "transom-transport", "--example", "sinkhorn"]
        subprocess.run(build, check=True, cwd=ROOT)
    for rows, features, lam in [(100, 4, 0.02), (2_000, 4, 0.02), (2_000, 40, 0.02), (2_000, 40, 0.1)]:
        yield sinkhorn_row(folder, rows, features, lam)


def body_position_rows(folder: Path) -> Iterator[Row]:
    for source, target in [("right_arm", "left_arm"), ("left_arm", "torso"), ("torso", "right_arm")]:
        files = save(folder, (body_position(source, [1, 2, 3, 4]), body_position(target, [5, 6, 7, 8])))
        case = f"sot, {source} to {target}".replace("_", " ")
        # The paper compares with transport between all the rows, and by default `otda` samples these 4,560.
        seconds = fit_seconds(*files, "sot")
        yield Row(case, seconds, "our otda, all rows", fit_seconds(*files, "otda", ["--set", "sample=5000"]))
        yield Row(case, seconds, "our otda, sampled", fit_seconds(*files, "otda"))


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for rows in sot_rows, otda_rows, sinkhorn_rows, body_position_rows:
            yield from rows(Path(folder))
