"""Every shallow method through Python, Rust and the command line, and one row beside scikit-learn's 1-NN.

Needs the Python package, and `cargo build --release -p transom --example linfa`.
"""

import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import transom
from harness import PROGRAM, Row, fit_seconds, output, timed
from sklearn.neighbors import KNeighborsClassifier
from tasks import Task, generated, real

EXAMPLE = Path(PROGRAM).parent / "examples" / "linfa"
SHALLOW = [name for name, estimator in transom.methods().items() if not estimator._method.deep]


def through_rust(task: Task, method: str) -> dict[str, float]:
    labelled = Path(task.folder.name) / "labelled.npz"
    np.savez(labelled, X=task.target, y=task.truth)
    lines = output([str(EXAMPLE), method, task.files[0], str(labelled)]).splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}


def interfaces(task: Task, method: str) -> Iterator[Row]:
    """All with default settings and preprocessing, on arrays that are in memory unless the note says otherwise."""
    model, file = transom.methods()[method](), Path(task.folder.name) / "model"
    fit = timed(partial(model.fit, task.source, task.labels, X_target=task.target))
    predict, rust = timed(partial(model.predict, task.target)), through_rust(task, method)
    note = f"command line {fit_seconds(task.files[0], task.files[1], method):.3g} s"
    both = rust["fit_seconds"] + rust["predict_seconds"]
    yield Row(f"Python, {method} fit and predict, {task.name}", fit + predict, "Rust", both, note)

    model.save(file)
    process = timed(partial(output, [PROGRAM, "predict", str(file), task.files[1]]))
    note = f"command line {process:.3g} s, with starting and reading files"
    yield Row(f"Python, {method} predict, {task.name}", predict, "Rust", rust["predict_seconds"], note)


def one_row(task: Task, method: str, as_frame: bool = False) -> Row:
    source, target = (pd.DataFrame(rows).add_prefix("x") if as_frame else rows for rows in (task.source, task.target))
    ours = transom.methods()[method]().fit(source, task.labels, X_target=target)
    theirs = KNeighborsClassifier(1).fit(source, task.labels)
    seconds, peer = (min(timeit.repeat(partial(m.predict, target[:1]), number=20)) / 20 for m in (ours, theirs))
    return Row(f"Python, {method} one row{' of a frame' * as_frame}, {task.name}", seconds, "scikit-learn 1-NN", peer)


def run() -> Iterator[Row]:
    if not EXAMPLE.exists():
        raise SystemExit("run: cargo build --release -p transom --example linfa")
    small, tall, wide = generated(400, 20), generated(20_000, 32), generated(600, 4000)
    for task in small, tall, wide, *real():
        for method in SHALLOW:
            yield from interfaces(task, method)
            yield one_row(task, method)
        yield one_row(task, "jda", as_frame=True)
