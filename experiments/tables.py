"""The default method on real tables, beside a scikit-learn ensemble with no adaptation.

    TRANSOM_DATA=DIR python experiments/tables.py [SUITE...] [--only PATTERN] [--cache FILE] [-- OPTION...]

Each file `DIR/tables/*.csv.gz` has features, a column `label` (classes) or `value`, and a column `domain`. A line
for each task goes to standard error, and each suite's figures to standard output. Options after `--` go to `adapt`.
"""

import argparse
import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import io
from sklearn import compose, ensemble, impute, linear_model, pipeline, preprocessing

sys.path.insert(0, str(Path(__file__).parent / "benchmark"))
from harness import PROGRAM, data_folder, output

SOURCE_ROWS, TARGET_ROWS, TARGETS, SMALLEST_TARGET, FEW = 3000, 1500, 4, 40, 20


@dataclass
class Task:
    """Both frames have the features and the column `answer`. The source has `domain` too."""

    name: str
    answer: str
    source: pd.DataFrame
    target: pd.DataFrame
    known: pd.DataFrame | None = None
    with_domains: bool = False
    # Whether the ensemble runs too. Some suites only test the assessment.
    compared: bool = True


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False, na_values=[""], dtype={"domain": str, "label": str})


def tasks(answer: str | None = None) -> Iterator[Task]:
    """Up to four of a table's domains, evenly spaced by name, are each the target of all the others."""
    for path in sorted(data_folder().glob("tables/*.csv.gz")):
        table = read(path)
        own = "label" if "label" in table else "value"
        if answer not in (None, own):
            continue
        table = table[table[own].notna()]
        names = [name for name, rows in table.groupby("domain") if len(rows) >= SMALLEST_TARGET]
        for index in np.unique(np.linspace(0, len(names) - 1, TARGETS).round().astype(int)):
            inside = table["domain"] == names[index]
            source = table[~inside].sample(min(SOURCE_ROWS, (~inside).sum()), random_state=0)
            target = table[inside].sample(min(TARGET_ROWS, inside.sum()), random_state=0)
            yield Task(f"{path.name.split('.')[0]}/{names[index]}", own, source, target.drop(columns="domain"))


def with_domains(all_tasks: Iterator[Task]) -> Iterator[Task]:
    return (replace(task, with_domains=True) for task in all_tasks)


def with_labels(all_tasks: Iterator[Task]) -> Iterator[Task]:
    """The first target rows are given to learn from, and the rest are scored."""
    for task in with_domains(all_tasks):
        yield replace(task, name=f"{task.name}+{FEW}", known=task.target[:FEW], target=task.target[FEW:])


def cut() -> Iterator[Task]:
    """The tables of values as tables of classes: the lower, middle and upper third of both domains' values."""
    for task in tasks("value"):
        edges = pd.concat([task.source["value"], task.target["value"]]).quantile([1 / 3, 2 / 3])
        source, target = (
            part.copy().assign(value=np.digitize(part["value"], edges).astype(str)).rename(columns={"value": "label"})
            for part in (task.source, task.target)
        )
        yield Task(f"{task.name} in thirds", "label", source, target)


def people() -> Iterator[Task]:
    """Each person of `emg` as the only source of each other."""
    table = read(data_folder() / "tables/emg.csv.gz")
    for (first, source), (second, target) in permutations(table.groupby("domain"), 2):
        yield Task(f"emg/{first} to {second}", "label", source, target.drop(columns="domain"), compared=False)


def classic() -> Iterator[Task]:
    """The 16 classic image tasks, from raw features."""

    def frame(rows: Any, labels: Any) -> pd.DataFrame:
        return pd.DataFrame(rows).add_prefix("x").assign(label=labels.ravel().astype(int).astype(str))

    files = sorted(data_folder().glob("office-caltech/*.mat"))
    sets = [{path.name.split("_")[0]: frame(*(io.loadmat(path)[key] for key in ("fts", "labels"))) for path in files}]
    for name, path in ("coil", "coil20/COIL_1.mat"), ("digits", "usps-mnist/USPS_vs_MNIST.mat"):
        arrays = io.loadmat(data_folder() / path)
        sets.append({f"{name} {side}": frame(arrays[f"X_{side}"].T, arrays[f"Y_{side}"]) for side in ("src", "tar")})
    for domains in sets:
        for source, target in permutations(domains, 2):
            yield Task(
                f"{source} to {target}", "label", domains[source].assign(domain=source), domains[target], compared=False
            )


SUITES: dict[str, Callable[[], Iterator[Task]]] = {
    "classes": lambda: tasks("label"),
    "classes-domains": lambda: with_domains(tasks("label")),
    "classes-few": lambda: with_labels(tasks("label")),
    "thirds": cut,
    "thirds-domains": lambda: with_domains(cut()),
    "people": people,
    "classic": classic,
    "values": lambda: tasks("value"),
    "values-domains": lambda: with_domains(tasks("value")),
    "values-few": lambda: with_labels(tasks("value")),
}


def plain_ensemble(answer: str) -> Any:
    """A linear model, a random forest and boosted trees with scikit-learn's defaults, averaged."""
    numbers = pipeline.make_pipeline(impute.SimpleImputer(strategy="median"), preprocessing.StandardScaler())
    levels = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=100)
    columns = [("numbers", numbers, compose.make_column_selector(dtype_include="number"))]
    if answer == "label":
        members = {
            "linear": linear_model.LogisticRegression(max_iter=500),
            "forest": ensemble.RandomForestClassifier(random_state=0, n_jobs=-1),
            "boosted": ensemble.HistGradientBoostingClassifier(random_state=0),
        }
        mean = ensemble.VotingClassifier(list(members.items()), voting="soft")
    else:
        members = {
            "linear": linear_model.RidgeCV(np.logspace(-3, 4, 15)),
            "forest": ensemble.RandomForestRegressor(max_features=0.33, random_state=0, n_jobs=-1),
            "boosted": ensemble.HistGradientBoostingRegressor(random_state=0),
        }
        mean = ensemble.VotingRegressor(list(members.items()))
    return pipeline.make_pipeline(compose.ColumnTransformer(columns, remainder=levels), mean)


def merit(task: Task, predicted: Any) -> float:
    """The accuracy in percent, or the root mean squared error."""
    truth, predicted = task.target[task.answer].to_numpy(), np.asarray(predicted)
    return float(
        100 * np.mean(predicted == truth) if task.answer == "label" else np.mean((predicted - truth) ** 2) ** 0.5
    )


def peer(task: Task) -> tuple[float, float]:
    """The ensemble's merit, with any labelled target rows added to the source, and its seconds."""
    rows, start = pd.concat([task.source.drop(columns="domain"), task.known]), time.perf_counter()
    model = plain_ensemble(task.answer).fit(rows.drop(columns=task.answer), rows[task.answer])
    return merit(task, model.predict(task.target.drop(columns=task.answer))), time.perf_counter() - start


def adapt(task: Task, options: list[str]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """transom's predictions and summary. It is not shown the target's answers."""
    files = {
        "source": task.source if task.with_domains else task.source.drop(columns="domain"),
        "target": task.target.drop(columns=task.answer),
        "target-train": task.known,
    }
    command = [PROGRAM, "adapt", "--json", "--label", task.answer, *options]
    command += ["--task", "values"] * (task.answer == "value") + ["--domain", "domain"] * task.with_domains
    with tempfile.TemporaryDirectory() as folder:
        for option, frame in files.items():
            if frame is not None:
                frame.to_csv(f"{folder}/{option}.csv", index=False)
                command += [f"--{option}", f"{folder}/{option}.csv"]
        summary = json.loads(output([*command, "--out", f"{folder}/out.csv"]))
        return pd.read_csv(f"{folder}/out.csv", dtype={"prediction": str} if task.answer == "label" else None), summary


def measure(task: Task, options: list[str], plain: float, peer_seconds: float) -> dict[str, Any]:
    predictions, summary = adapt(task, options)
    own, said, classes = merit(task, predictions["prediction"]), summary["assessment"], task.answer == "label"
    low, expected, high = (said[f"expected{end}"] * (100 if classes else 1) for end in ("_low", "", "_high"))
    figures = {
        "own": own,
        "plain": plain,
        "expected": expected,
        "holds": low <= own <= high,
        "verdict": said["verdict"],
    }
    figures["speed"] = peer_seconds / (summary["fit_seconds"] + summary["assessment_seconds"])
    if classes:
        return figures | {"width": high - low, "confidence": 100 * predictions["confidence"].mean()}
    truth, lower, upper = task.target["value"].to_numpy(), predictions["lower"], predictions["upper"]
    return figures | {"covered": np.mean((lower <= truth) & (truth <= upper)), "width": (upper - lower).mean() / plain}


def summarise(rows: pd.DataFrame) -> dict[str, object]:
    def geometric(ratios: Any) -> float:
        return float(np.exp(np.log(ratios).mean()))

    good, line = rows["verdict"] == "good", {"Tasks": f"{len(rows)}"}
    if "covered" in rows:
        ratios = rows["own"] / rows["plain"]
        line |= {"Error ratio": f"{geometric(ratios):.3f}", "Worst": f"{ratios.max():.2f} ({ratios.idxmax()})"}
        line |= {"Covered": f"{rows['covered'].mean():.2f}", "Width": f"{rows['width'].mean():.2f}"}
    else:
        gains, short = rows["own"] - rows["plain"], rows["expected"] - rows["own"]
        line |= {"Plain": f"{rows['plain'].mean():.1f}", "Own": f"{rows['own'].mean():.1f}"}
        line |= {"Gain": f"{gains.mean():+.1f}", "Worst": f"{gains.min():+.1f} ({gains.fillna(0).idxmin()})"}
        line |= {
            "Below -5": f"{(gains < -5).where(gains.notna()).sum(min_count=1):.0f}",
            "Estimate error": f"{short.abs().mean():.1f}",
        }
        line |= {"Confidence gap": f"{(rows['confidence'] - rows['own']).abs().mean():.1f}"}
        line |= {"Width": f"{rows['width'].mean():.1f}", "Good, 15 short": f"{(good & (short > 15)).sum()}"}
        line |= {"Lowest good": f"{rows['own'][good].min():.0f}"}
    speed = f"{geometric(rows['speed']):.1f}x, least {rows['speed'].min():.1f}x"
    return {**line, "Range holds": f"{rows['holds'].mean():.2f}", "Good": f"{good.mean():.2f}", "Speed": speed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"all by default: {', '.join(SUITES)}")
    parser.add_argument("--only", default="", metavar="PATTERN", help="only the tasks whose names match")
    parser.add_argument("--cache", type=Path, metavar="FILE", help="keep the ensemble's results here between runs")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments, options = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    peers = json.loads(arguments.cache.read_text()) if arguments.cache and arguments.cache.exists() else {}
    for suite in arguments.suites or SUITES:
        rows = {}
        for task in filter(lambda task: re.search(arguments.only, task.name), SUITES[suite]()):
            peers[task.name] = peers.get(task.name) or (peer(task) if task.compared else (np.nan, np.nan))
            if arguments.cache:
                arguments.cache.write_text(json.dumps(peers))
            rows[task.name] = measure(task, options, *peers[task.name])
            cells = (
                f"{key} {value:.3g}" if isinstance(value, float) else f"{key} {value}"
                for key, value in rows[task.name].items()
            )
            print(task.name, *cells, sep="  ", file=sys.stderr, flush=True)
        if rows:
            figures = summarise(pd.DataFrame.from_dict(rows, orient="index"))
            print(
                suite,
                *(f"{key}: {value}" for key, value in figures.items() if "nan" not in str(value)),
                sep="\n  ",
                flush=True,
            )


if __name__ == "__main__":
    main()
