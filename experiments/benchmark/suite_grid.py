"""A JDA grid of 5 dimensions by 5 values of lambda, against the same 25 fits made one by one.

The grid's time is the whole command, with reading the files, the baseline and writing the results.
The separate fits are charged their `fit_seconds` only.
"""

import csv
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from harness import PROGRAM, Row, adapt, data_folder

DIMS = [20, 40, 60, 80, 100]
LAMBDAS = [0.01, 0.1, 1, 10, 100]
TASKS = {
    "C-A": ("office-caltech/Caltech10_SURF_L10.mat", "office-caltech/amazon_SURF_L10.mat", "l1,zscore,l2", "linear"),
    "COIL1-COIL2": ("coil20/COIL_1.mat:X_src,Y_src", "coil20/COIL_1.mat:X_tar,Y_tar", "l2", "primal"),
    "USPS-MNIST": (
        "usps-mnist/USPS_vs_MNIST.mat:X_src,Y_src",
        "usps-mnist/USPS_vs_MNIST.mat:X_tar,Y_tar",
        "l2",
        "primal",
    ),
}


def as_grid(source: str, target: str, steps: str, kernel: str) -> tuple[float, list[float]]:
    """The time of `transom run`, and the accuracy at each point."""
    with tempfile.TemporaryDirectory() as name:
        experiment, out = Path(name) / "grid.toml", Path(name) / "out"
        experiment.write_text(
            f"[data.pair]\ndomains = {{ s = '{source}', t = '{target}' }}\ntasks = ['s-t']\npreprocess = '{steps}'\n"
            f"[[method]]\nname = 'jda'\nset.kernel = '{kernel}'\ngrid = {{ dim = {DIMS}, lambda = {LAMBDAS} }}\n"
        )
        start = time.perf_counter()
        subprocess.run([PROGRAM, "run", str(experiment), "--out", str(out)], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        rows = csv.DictReader((out / "results.csv").read_text().splitlines())
        return seconds, [float(row["accuracy"]) for row in rows if row["method"] == "jda"]


def one_by_one(source: str, target: str, steps: str, kernel: str) -> tuple[float, list[float]]:
    """The same from 25 runs of `transom adapt`."""
    fits = []
    for dim, weight in product(DIMS, LAMBDAS):
        settings = [f"--set=kernel={kernel}", f"--set=dim={dim}", f"--set=lambda={weight}"]
        fits.append(adapt(data_folder() / source, data_folder() / target, "jda", ["--preprocess", steps, *settings]))
    return sum(fit["fit_seconds"] for fit in fits), [fit["accuracy"] for fit in fits]


def run() -> Iterator[Row]:
    for name, task in TASKS.items():
        apart, expected = min(one_by_one(*task) for _ in range(2))
        together, accuracies = min(as_grid(*task) for _ in range(2))
        if accuracies != expected:
            raise SystemExit(f"{name}: the grid's accuracies differ from those of the separate fits")
        yield Row(f"JDA 5 x 5 grid, {name}", together, "25 separate fits", apart, "same accuracies")
