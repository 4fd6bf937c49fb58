"""Compares transom, skada and your own scikit-learn estimator on the same tasks.

    pip install . skada
    python examples/compare.py [FILE.csv FILE.csv ...]

Each file is a domain with numeric columns and a `label` column, and each ordered pair of files is a task. With no
files, the demo pair is used. Every estimator has its default settings, and none sees a target label.
"""

import sys
import time
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import skada
import transom
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.metadata_routing import get_routing_for_object

DEMO = sorted((Path(__file__).resolve().parents[1] / "data").glob("*-digits.csv"))

ESTIMATORS = {
    "transom Auto": transom.Auto(),
    "transom JDA": transom.JDA(),
    "transom CORAL": transom.CORAL(),
    "skada CORAL": skada.CORAL(),
    "skada SubspaceAlignment": skada.SubspaceAlignment(),
    # Put yours here. One that does not ask for sample_domain is fitted to the source alone.
    "own logistic regression": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
}


def evaluate(estimator: Any, source: pd.DataFrame, target: pd.DataFrame) -> dict[str, float]:
    features = source.columns.drop("label")
    Xs, Xt = source[features].to_numpy(float), target[features].to_numpy(float)
    ys, classes = pd.factorize(source["label"])
    start = time.perf_counter()
    if get_routing_for_object(estimator).consumes("fit", ["sample_domain"]):
        domains = np.repeat([1, -1], [len(Xs), len(Xt)])
        estimator.fit(np.vstack([Xs, Xt]), np.append(ys, [-1] * len(Xt)), sample_domain=domains)
    else:
        estimator.fit(Xs, ys)
    predicted = classes[estimator.predict(Xt)]
    return {"accuracy": np.mean(predicted == target["label"]), "seconds": time.perf_counter() - start}


def main() -> None:
    domains = {Path(file).stem: pd.read_csv(file) for file in sys.argv[1:] or map(str, DEMO)}
    if len(domains) < 2:
        raise SystemExit("give at least two files, with different names")
    rows = [
        {"estimator": name, "task": f"{a} to {b}", **evaluate(clone(estimator), domains[a], domains[b])}
        for name, estimator in ESTIMATORS.items()
        for a, b in permutations(domains, 2)
    ]
    print(pd.DataFrame(rows).pivot_table(index="estimator", columns="task", sort=False).round(3).to_string())


if __name__ == "__main__":
    main()
