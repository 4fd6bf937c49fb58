"""Importance weighting, di-PLS, TrAdaBoost and feature augmentation beside ADAPT, skada and diPLSlib.

Both sides are timed inside a running process, from standardised rows in memory to the target's predictions, with the
same settings and the same linear learner. transom also finds its intervals. Needs adapt, skada and diPLSlib.
"""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from harness import TIMER, Row, output, timed
from peers import Array, call
from sklearn.linear_model import LogisticRegression, Ridge

# Source rows and features. The target has half as many rows, and 20 more with labels.
SHAPES = [(200, 16), (3_000, 32), (200, 700)]
LABELLED = 20
COMPONENTS = 8


@dataclass
class Problem:
    """A curved function of eight hidden factors, which have moved in the target. Classes are its thirds."""

    task: str
    rows: int
    features: int

    def __post_init__(self) -> None:
        rng, count = np.random.default_rng(0), self.rows + LABELLED + self.rows // 2
        factors = rng.normal(size=(count, 8)) + 0.4 * (np.arange(count) >= self.rows)[:, None]
        x = factors @ rng.normal(size=(8, self.features)) + 0.5 * rng.normal(size=(count, self.features))
        y = factors[:, :4].sum(axis=1) + 0.5 * factors[:, 0] ** 2 + 0.3 * rng.normal(size=count)
        y = y if self.task == "values" else np.digitize(y, np.quantile(y, [1 / 3, 2 / 3]))
        x = (x - x[: self.rows].mean(axis=0)) / x[: self.rows].std(axis=0)
        self.xs, self.xf, self.xt = np.split(x, [self.rows, self.rows + LABELLED])
        self.ys, self.yf, self.yt = np.split(y, [self.rows, self.rows + LABELLED])

    def learner(self) -> Any:
        return Ridge() if self.task == "values" else LogisticRegression()

    def score(self, predictions: Array) -> str:
        if self.task == "classes":
            return f"{np.mean(predictions == self.yt):.1%}"
        return f"{np.sqrt(np.mean((predictions.ravel() - self.yt) ** 2)):.3f}"

    def by_transom(self, method: str, settings: dict[str, float]) -> tuple[float, Array]:
        """The Rust library's seconds, and its predictions."""
        with tempfile.TemporaryDirectory() as folder:
            files = f"{folder}/source.npz", f"{folder}/target.npz"
            np.savez(files[0], X=self.xs, y=self.ys, Xf=self.xf, yf=self.yf)
            np.savez(files[1], X=self.xt)
            pairs = [f"{key}={value}" for key, value in settings.items()]
            lines = output([TIMER, "tables", self.task, *files, method, "preprocess=none", *pairs]).split()
        return float(lines[0]), np.array(lines[1:], dtype=float)

    def by_adapt(self, family: str, name: str, **settings: Any) -> Array:
        target = {"Xt": self.xt} if name in ("KMM", "ULSIF") else {"Xt": self.xf, "yt": self.yf}
        model = call(f"adapt.{family}_based", name, self.learner(), verbose=0, **target, **settings)
        return model.fit(self.xs, self.ys).predict(self.xt)

    def by_skada(self, gamma: float) -> Array:
        domains = np.repeat([1, -1], [len(self.xs), len(self.xt)])
        adapter = call("skada", "KMMReweightAdapter", gamma=gamma).fit(np.r_[self.xs, self.xt], sample_domain=domains)
        return self.learner().fit(self.xs, self.ys, adapter.source_weights_).predict(self.xt)

    def by_diplslib(self) -> Array:
        x, target, y = self.xs - self.xs.mean(axis=0), self.xt - self.xt.mean(axis=0), self.ys - self.ys.mean()
        return (
            target @ call("diPLSlib.functions", "dipals", x, y[:, None], x, target, COMPONENTS, 100)[0] + self.ys.mean()
        )


def cases(problem: Problem) -> Iterator[tuple[str, dict[str, float], str, Callable[[], Array]]]:
    """Each method and its settings, with a peer's name and its call."""
    gamma, adapt = 0.5 / problem.features, partial(problem.by_adapt, "instance")
    yield "tradaboost", {}, "ADAPT", partial(adapt, "TrAdaBoostR2" if problem.task == "values" else "TrAdaBoost")
    yield "augment", {"penalty": 1}, "ADAPT", partial(problem.by_adapt, "feature", "FA")
    yield "ulsif", {"gamma": gamma, "lambda": 1, "penalty": 1}, "ADAPT", partial(adapt, "ULSIF", gamma=gamma)
    if problem.task == "values":
        yield "kmm", {"gamma": gamma, "penalty": 1}, "ADAPT", partial(adapt, "KMM", gamma=gamma)
        yield "kmm", {"gamma": gamma, "penalty": 1}, "skada", partial(problem.by_skada, gamma)
        yield "di-pls", {"components": COMPONENTS, "lambda": 100}, "diPLSlib", problem.by_diplslib


def measure(problem: Problem) -> Iterator[Row]:
    warnings.simplefilter("ignore")
    for method, settings, peer, theirs in cases(problem):
        seconds, ours = problem.by_transom(method, settings)
        note = f"scores {problem.score(ours)} and {problem.score(theirs())}"
        case = f"{method}, {problem.task}, {problem.rows:,} x {problem.features}"
        yield Row(case, seconds, peer, timed(theirs), note)


def run() -> Iterator[Row]:
    for task in "values", "classes":
        for shape in SHAPES:
            yield from measure(Problem(task, *shape))
