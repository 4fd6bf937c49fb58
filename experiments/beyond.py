"""`auto` beside logistic regression on standardised features, on tasks beyond the 16 classic ones.

    TRANSOM_DATA=DIR python experiments/beyond.py [generated] [OPTION...]

`generated` runs only the generated shifts. Options go to `transom adapt`, as in `--set omit=diagnosis`. The tasks that
are set aside played no part in the design of `auto`.
"""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import io, linalg
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

sys.path.insert(0, str(Path(__file__).parent / "benchmark"))
from harness import adapt, data_folder

Domain = tuple[Any, Any]
# Its group, its name, whether it was set aside, the source and the target.
Task = tuple[str, str, bool, Domain, Domain]


def activity() -> Iterator[Task]:
    tables = {name: pd.read_csv(data_folder() / f"activity/{name}.csv") for name in ("dsads", "uci_har")}
    domains = {name: (table.iloc[:, :38].to_numpy(), np.array(table.activity, str)) for name, table in tables.items()}
    for source, target in permutations(domains, 2):
        yield "activity", f"{source} to {target}", False, domains[source], domains[target]

    def position(name: str, subjects: range) -> Domain:
        arrays = np.load(data_folder() / f"activity/dsads_{name}.npz")
        chosen = np.isin(arrays["subject"], subjects)
        return arrays["X"][chosen], arrays["y"][chosen]

    for pair in permutations(["right_arm", "left_arm", "torso"], 2):
        aside = pair not in [("right_arm", "left_arm"), ("torso", "right_arm")]
        yield "body positions", " to ".join(pair), aside, position(pair[0], range(1, 5)), position(pair[1], range(5, 9))


def reviews() -> Iterator[Task]:
    files = [data_folder() / f"reviews/{name}_train.svmlight" for name in ("books", "kitchen")]
    loaded = datasets.load_svmlight_files(files, zero_based=True)
    books, kitchen = ((loaded[at].toarray(), loaded[at + 1]) for at in (0, 2))
    yield "reviews", "books to kitchen", False, books, kitchen
    yield "reviews", "kitchen to books", True, kitchen, books


def bearings() -> Iterator[Task]:
    def spectra(sensor: str, load: int) -> Domain:
        parts = []
        for file in sorted((data_folder() / "cwru").glob(f"*_{load}.mat")):
            signal = next(values for name, values in io.loadmat(file).items() if name.endswith(f"{sensor}_time"))
            parts.append(np.abs(np.fft.rfft(signal[: len(signal) // 1024 * 1024].reshape(-1, 1024)))[:, 1:] / 512)
        return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])

    for sensor in "DE", "FE":
        for source, target in (0, 3), (3, 0):
            name = f"{sensor} {source} to {target}"
            yield "CWRU spectra", name, source == 3, spectra(sensor, source), spectra(sensor, target)


def populations(aside: bool) -> dict[str, Domain]:
    if aside:
        return {
            "iris": datasets.load_iris(return_X_y=True),
            "circles": datasets.make_circles(800, noise=0.1, factor=0.5, random_state=7),
            "blobs": datasets.make_blobs(1200, 12, centers=4, cluster_std=7, random_state=7),
            "hypercube": datasets.make_classification(1500, 40, n_informative=10, class_sep=2, random_state=7),
        }
    return {
        "wine": datasets.load_wine(return_X_y=True),
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "moons": datasets.make_moons(800, noise=0.15, random_state=0),
        "clusters": datasets.make_classification(1200, 16, n_informative=6, n_classes=3, class_sep=1.5, random_state=1),
    }


def shifts(rows: Any, labels: Any, rng: np.random.Generator) -> Iterator[tuple[str, Domain, Domain]]:
    """One population split in two, with each kind of shift."""
    mean, deviation, width = rows.mean(axis=0), rows.std(axis=0), rows.shape[1]
    standard, first = (rows - mean) / deviation, rng.random(len(rows)) < 0.5
    source, truth = (rows[first], labels[first]), labels[~first]
    yield "no shift", source, (rows[~first], truth)

    kept = rng.random(len(truth)) < rng.permutation(np.geomspace(1, 1 / 8, labels.max() + 1))[truth]
    yield "class shares", source, (rows[~first][kept], truth[kept])

    direction = standard @ rng.normal(size=width)
    favoured = rng.random(len(rows)) < 1 / (1 + np.exp(-2 * direction / direction.std()))
    yield "covariate: biased sample", (rows[favoured], labels[favoured]), (rows[~favoured], labels[~favoured])

    drifted = standard[~first] * np.exp(0.3 * rng.normal(size=width)) + rng.normal(size=width)
    yield "covariate: sensor drift", source, (drifted * deviation + mean, truth)

    turn = rng.normal(size=(width, width))
    turn = (turn - turn.T) * (0.55 if width == 2 else 1.1) / np.linalg.norm(turn - turn.T, 2)
    turned = standard[~first] @ linalg.expm(turn) * deviation + mean
    yield "rotation", source, (turned, truth)
    yield "rotation and class shares", source, (turned[kept], truth[kept])


def generated() -> Iterator[Task]:
    for aside in False, True:
        rng = np.random.default_rng(int(aside))
        for name, (rows, labels) in populations(aside).items():
            for kind, source, target in shifts(rows, labels, rng):
                yield kind, name, aside, source, target


def accuracies(source: Domain, target: Domain, options: list[str]) -> tuple[float, float]:
    """Those of logistic regression and of `auto`, in percent."""
    regression = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(*source)
    with tempfile.TemporaryDirectory() as folder:
        for name, (rows, labels) in ("source", source), ("target", target):
            np.savez(f"{folder}/{name}.npz", X=rows, y=labels)
        result = adapt(f"{folder}/source.npz", f"{folder}/target.npz", "auto", options)
    return 100 * regression.score(*target), 100 * result["accuracy"]


def main() -> None:
    results: dict[tuple[bool, str], list[tuple[float, float]]] = defaultdict(list)
    options = [argument for argument in sys.argv[1:] if argument != "generated"]
    for tasks in [generated] if "generated" in sys.argv else [activity, reviews, bearings, generated]:
        for group, name, aside, source, target in tasks():
            regression, auto = accuracies(source, target, options)
            print(f"{group}, {name}: {regression:.1f} and {auto:.1f}", file=sys.stderr, flush=True)
            results[aside, group].append((regression, auto))
    print("| Tasks | Count | Logistic regression | `auto` | Gain | Least gain |\n|---|--:|--:|--:|--:|--:|")
    for aside, title in (False, "**All used in design**"), (True, "**All set aside**"):
        groups = {group: np.array(pairs) for (part, group), pairs in results.items() if part == aside}
        for group, pairs in {**groups, title: np.vstack(list(groups.values()))}.items():
            (regression, auto), gains = pairs.mean(axis=0), pairs[:, 1] - pairs[:, 0]
            figures = f"{regression:.1f} | {auto:.1f} | {gains.mean():+.1f} | {gains.min():+.1f}"
            print(f"| {group} | {len(pairs)} | {figures} |")


if __name__ == "__main__":
    main()
