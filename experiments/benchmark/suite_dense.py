"""transom beside solvers of the papers' full-size problems: skada's TCA and TJM, and FIMR-FTL in dense SciPy."""

from collections.abc import Iterator
from functools import partial

import peers_subspace as careful
import skada
from harness import Row
from suite_subspace import by_skada
from tasks import compare, real


def run() -> Iterator[Row]:
    tasks = real()
    tca = skada.TransferComponentAnalysisAdapter("linear", n_components=100, mu=1)
    for task in tasks:
        yield compare(task, "tca kernel=linear lambda=1", {"skada": partial(by_skada, tca)})
    tca = skada.TransferComponentAnalysisAdapter(n_components=100)
    for task in tasks:
        yield compare(task, f"tca kernel=rbf gamma={1 / task.source.shape[1]}", {"skada": partial(by_skada, tca)})
    tjm = skada.TransferJointMatchingAdapter(30, tradeoff=1, max_iter=10, kernel="linear")
    yield compare(tasks[1], "tjm", {"skada": partial(by_skada, tjm)})
    yield compare(tasks[0], "fimr", {"dense SciPy": partial(careful.fimr, dense=True)})
