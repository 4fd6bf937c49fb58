"""Each projection method on three real tasks, beside the fastest of careful SciPy, scikit-learn and skada.

skada's TCA and TJM solve n x n problems and are never the fastest, so they have the suite `dense`.

NumPy and SciPy each bring a pool of OpenBLAS threads that spin while the other works, which slows the peers on a
machine with few cores. Run with `OPENBLAS_THREAD_TIMEOUT=14` to time them without that.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import peers_subspace as careful
import skada
from harness import Row
from peers_subspace import Array
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from tasks import Peer, Task, compare, real


def sklearn_nearest(source: Array, labels: Array, target: Array) -> Array:
    return KNeighborsClassifier(1).fit(source, labels).predict(target)


def sklearn_pca(source: Array, labels: Array, target: Array) -> Array:
    return careful.label(PCA(30, random_state=0).fit_transform(np.r_[source, target]), labels)


def by_skada(adapter: Any, source: Array, labels: Array, target: Array) -> Array:
    hidden, domains = np.r_[labels, np.full(len(target), -1)], np.repeat([1, -2], [len(source), len(target)])
    return careful.label(adapter.fit_transform(np.r_[source, target], hidden, sample_domain=domains), labels)


CAREFUL = "careful SciPy"
PEERS: dict[str, dict[str, Peer]] = {
    "1nn": {CAREFUL: careful.nearest, "scikit-learn": sklearn_nearest},
    "pca": {CAREFUL: careful.pca, "scikit-learn": sklearn_pca},
    "tca": {CAREFUL: careful.tca},
    "jda": {CAREFUL: careful.jda},
    "fimr": {CAREFUL: careful.fimr},
    "gfk": {CAREFUL: careful.gfk},
    "tsl": {CAREFUL: careful.tsl},
    "tjm": {CAREFUL: careful.tjm},
    "sa": {CAREFUL: careful.sa, "skada": partial(by_skada, skada.SubspaceAlignmentAdapter(30, random_state=0))},
    "coral": {CAREFUL: careful.coral, "skada": partial(by_skada, skada.CORALAdapter(reg=0.5))},
    "meda": {CAREFUL: careful.meda},
    "cmms": {CAREFUL: careful.cmms},
}


def row(task: Task, method: str) -> Row:
    """On Office-Caltech, the JDA paper has the linear kernel."""
    if task.name == "C-A" and method in ("tca", "jda"):
        peer = partial(getattr(careful, method), kernel="linear", lam=1)
        return compare(task, f"{method} kernel=linear lambda=1", {CAREFUL: peer})
    return compare(task, method, PEERS[method])


def run() -> Iterator[Row]:
    tasks = real()
    for method in PEERS:
        rows = [row(task, method) for task in tasks]
        yield from rows
        seconds, peer_seconds = sum(row.seconds for row in rows), sum(row.peer_seconds or 0 for row in rows)
        yield Row(f"{method}, the three tasks", seconds, "the fastest of each", peer_seconds)
