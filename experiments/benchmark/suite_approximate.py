"""Approximate neighbour search and Nystrom features beside the exact results, in time and accuracy."""

from collections.abc import Iterator

from harness import Row
from tasks import Task, generated, run_once


def row(task: Task, method: str, exactly: str) -> Row:
    approximate, exact = run_once(task, method), run_once(task, f"{method} {exactly}")
    note = f"accuracy {approximate.accuracy:.2f} and {exact.accuracy:.2f}"
    return Row(f"{method}, {task.name}", approximate.seconds, f"transom, {exactly}", exact.seconds, note)


def run() -> Iterator[Row]:
    task = generated(120_000, 64)
    for method in "1nn", "tca", "jda rounds=3", "fimr rounds=3":
        yield row(task, method, "search=exact")
    task = generated(6_000, 64)
    for method in "tca kernel=rbf", "jda kernel=rbf", "meda":
        yield row(task, method, "landmarks=6000")
