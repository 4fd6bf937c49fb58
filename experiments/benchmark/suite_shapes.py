"""Each projection method on generated small, tall and wide inputs, beside the fastest peer."""

from collections.abc import Iterator

from harness import Row
from suite_subspace import PEERS
from tasks import compare, generated

# These peers hold n x n matrices, and past 4,000 rows transom would approximate where they are exact.
SQUARE = {"meda", "tsl"}


def run() -> Iterator[Row]:
    for rows, features in (300, 40), (8_000, 64), (600, 6_000):
        task = generated(rows, features, ["zscore", "l2"])
        for method, peers in PEERS.items():
            # skada's CORAL takes minutes over the roots of two matrices of order 6,000.
            quick = {
                name: peer for name, peer in peers.items() if (method, name) != ("coral", "skada") or rows > features
            }
            fitting = generated(4_000, features, task.steps) if method in SQUARE and rows > 4_000 else task
            yield compare(fitting, method, quick)
