"""How time and peak memory grow from 20,000 to 200,000 rows of 256 features, with default settings."""

from collections.abc import Iterator

from harness import Row
from tasks import generated, run_once


def run() -> Iterator[Row]:
    small, large = generated(20_000, 256), generated(200_000, 256)
    for method in "tca", "jda", "fimr", "sot", "auto":
        before, after = run_once(small, method), run_once(large, method)
        yield Row(f"{method}, {small.name}", before.seconds, note=str(before))
        growth = after.seconds / before.seconds
        yield Row(f"{method}, {large.name}", after.seconds, note=f"{after}; {growth:.1f} times as long")
