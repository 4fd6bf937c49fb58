"""Time and peak memory on 1,000,000 rows of 128 features, with default settings. It takes minutes."""

from collections.abc import Iterator

from harness import Row
from tasks import alone, generated


def run() -> Iterator[Row]:
    task = generated(1_000_000, 128)
    for method in "jda", "fimr", "sot":
        yield alone(task, method)
