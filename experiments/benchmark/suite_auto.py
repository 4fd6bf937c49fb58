"""`auto` beside transom's own JDA on the 16 classic tasks, both with no flags."""

from collections.abc import Iterator
from itertools import permutations

from harness import Row, adapt, data_folder


def run() -> Iterator[Row]:
    folder = data_folder()
    pairs: list[tuple[str, ...]] = list(permutations(map(str, sorted(folder.glob("office-caltech/*.mat"))), 2))
    for file in "coil20/COIL_1.mat", "usps-mnist/USPS_vs_MNIST.mat":
        pairs += permutations([f"{folder / file}:X_src,Y_src", f"{folder / file}:X_tar,Y_tar"])
    auto, jda = (sum(adapt(pair[0], pair[1], method)["fit_seconds"] for pair in pairs) for method in ("auto", "jda"))
    yield Row(f"auto, {len(pairs)} classic tasks", auto, "our jda", jda, f"{auto / jda:.1f} times as long")
