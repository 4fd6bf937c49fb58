"""Every shallow method, `predict`, reader and report, through Rust, Python and the command line, on three shapes.

Each cell is a time in milliseconds and the fastest peer's time over it. Rust and Python are timed inside a running
process, as the peer then is. The command line is timed as a whole process, beside the peer as a whole script.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import peers
import scipy.io
import transom
from harness import PROGRAM, TIMER, adapt_command, algebra_share, output, timed
from sklearn.datasets import dump_svmlight_file
from tasks import Task, fastest_peer, generated

SHAPES = {"Small": (400, 32), "Tall": (12_000, 48), "Wide": (800, 5_000)}
SEED = 1
# These peers hold n x n matrices, and past 4,000 rows transom would approximate where they are exact.
SQUARE, SQUARE_ROWS = {"meda", "tsl"}, 4_000
# Workbooks are slow to write, so they hold the first rows only.
XLSX_CELLS = 100_000
SCRIPT = [sys.executable, peers.__file__]

COLUMNS = [f"{shape}: {interface}" for shape in SHAPES for interface in ("Rust", "Python", "command")]
HEADER = f"| Work | Peer | {' | '.join(COLUMNS)} | In linear algebra |\n|---|---|{'--:|' * (len(COLUMNS) + 1)}"


@dataclass
class Work:
    """One piece of work on one input: the arguments of the Rust timer, the other interfaces, and the peer's ways."""

    rust: Sequence[object]
    python: Callable[[], object] | None
    command: Sequence[object]
    peer: str = ""
    peer_call: Callable[[], object] | None = None
    peer_script: Sequence[object] = ()

    def cells(self) -> list[str]:
        inside = timed(self.peer_call) if self.peer_call else None
        whole = timed(partial(output, [*SCRIPT, *self.peer_script])) if self.peer_script else None
        rust, python = float(output([TIMER, *self.rust])), timed(self.python) if self.python else None
        return [cell(rust, inside), cell(python, inside), cell(timed(partial(output, self.command)), whole)]


def cell(seconds: float | None, peer: float | None) -> str:
    if seconds is None:
        return ""
    time = f"{float(f'{1000 * seconds:.2g}'):g}"
    if peer is None:
        return time
    # Rounded down, so that 2.0x means that the target is met.
    ratio = peer / seconds
    return f"{time}, " + (f"{int(ratio)}x" if ratio >= 10 else f"{int(10 * ratio) / 10}x")


def line(name: str, works: Sequence[Work], algebra: bool = True) -> str:
    cells = [cell for work in works for cell in work.cells()]
    shares = [algebra_share([TIMER, *work.rust]) for work in works if algebra]
    share = " / ".join(f"{share:.0%}" for share in shares if share is not None)
    return f"| {name} | {', '.join(dict.fromkeys(work.peer for work in works))} | {' | '.join(cells)} | {share} |"


def fitting(method: str, task: Task) -> Work:
    if method in SQUARE and len(task.source) + len(task.target) > SQUARE_ROWS:
        task = generated(SQUARE_ROWS, task.source.shape[1], seed=SEED)
    work = Work(["fit", *task.files, method], partial(task.fit, method), adapt_command(*task.arguments(method)))
    if method in peers.METHODS:
        steps = task.model(method).preprocess_
        work.peer, work.peer_call = fastest_peer(task, peers.METHODS[method], steps)
        work.peer_script = [method, work.peer, *task.files, *steps]
    return work


def predicting(method: str, task: Task, rows: int | None = None) -> Work:
    model, peer, new = task.model(method), peers.predictor(task.source, task.labels), task.target[:rows]
    ours, theirs, file = (task.folder / f"{method}-{rows}.{end}" for end in ("model", "pickle", "npz"))
    model.save(ours)
    theirs.write_bytes(pickle.dumps(peer))
    np.savez(file, X=new)
    return Work(
        ["predict", *task.files, method, len(new)],
        partial(model.predict, new),
        [PROGRAM, "predict", ours, file],
        "scikit-learn 1-NN",
        partial(peer.predict, new),
        ["predict", "", theirs, file],
    )


def write(rows: peers.Array, labels: peers.Array, path: Path, kind: str) -> None:
    """Values have six decimals, and an svmlight file keeps about a tenth of them."""
    rows = rows.round(6)
    frame = pd.DataFrame(rows).add_prefix("x").assign(label=labels)
    writers: dict[str, Callable[[], object]] = {
        "csv": lambda: frame.to_csv(path, index=False),
        "csv.gz": lambda: frame.to_csv(path, index=False, compression={"method": "gzip", "compresslevel": 1}),
        "xlsx": lambda: frame[: XLSX_CELLS // rows.shape[1]].to_excel(path, index=False),
        "parquet": lambda: frame.to_parquet(path),
        "npz": lambda: np.savez(path, X=rows, y=labels),
        "mat": lambda: scipy.io.savemat(path, {"X": rows, "y": labels}, do_compression=True),
        "svmlight": lambda: dump_svmlight_file(rows * (rows > np.quantile(rows, 0.9)), labels, str(path)),
    }
    writers[kind]()


def reading(kind: str, task: Task) -> Work:
    """Python has no readers of its own. The command also predicts the rows, with a model of two."""
    file, pair, model = (task.folder / f"{name}.{kind}" for name in ("table", "pair", "model"))
    write(np.r_[task.source, task.target], np.r_[task.labels, task.truth], file, kind)
    write(task.source[:2], np.arange(2), pair, kind)
    subprocess.run(adapt_command(pair, pair, "1nn", ["--save", str(model)]), check=True, capture_output=True)
    peer, read = peers.READERS[kind]
    command = [PROGRAM, "predict", model, file]
    return Work(["read", file], None, command, peer, partial(read, str(file)), ["read", kind, file])


def reporting(task: Task) -> Work:
    return Work(
        ["report", *task.files, "jda"],
        partial(transom.methods()["jda"]().report, task.source, task.labels, X_target=task.target),
        [*adapt_command(*task.arguments("jda")), "--report", task.folder / "page.html"],
        "scikit-learn t-SNE",
        partial(peers.report, task.source, task.labels, task.target),
        ["report", "", *task.files],
    )


def run() -> Iterator[str]:
    tasks = [generated(*shape, seed=SEED) for shape in SHAPES.values()]
    declared = [estimator._method for estimator in transom.methods().values()]
    for method in [own.name for own in declared if not (own.deep or own.needs_labelled_target)]:
        yield line(f"`{method}`", [fitting(method, task) for task in tasks])
    for method in "auto", "jda", "fimr", "sot":
        yield line(f"predict, `{method}`", [predicting(method, task) for task in tasks], algebra=False)
    for method in "auto", "jda":
        yield line(f"one row, `{method}`", [predicting(method, task, 1) for task in tasks], algebra=False)
    for kind in peers.READERS:
        yield line(f"read {kind}", [reading(kind, task) for task in tasks], algebra=False)
    yield line("`jda` with a report", [reporting(task) for task in tasks])
