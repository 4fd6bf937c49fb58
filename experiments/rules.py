"""How well `transom rules --data` imitates the default method on the real tables of `tables.py`.

    TRANSOM_DATA=DIR python experiments/rules.py [TABLE...]

A line for each task goes to standard error, and a line for each table to standard output.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pandas as pd
from tables import Task, tasks

sys.path.insert(0, str(Path(__file__).parent / "benchmark"))
from harness import PROGRAM, output


def measure(task: Task) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        source, target, model = (f"{folder}/{name}" for name in ("source.csv", "target.csv", "model"))
        task.source.drop(columns="domain").to_csv(source, index=False)
        task.target.drop(columns=task.answer).to_csv(target, index=False)
        label = ["--label", task.answer, "--task", "classes" if task.answer == "label" else "values"]
        output([PROGRAM, "adapt", "--source", source, "--target", target, *label, "--save", model, "--json"])
        start = time.perf_counter()
        found = json.loads(output([PROGRAM, "rules", model, "--data", target, "--json"]))
    return {
        "table": task.name.split("/")[0],
        "fidelity": found["fidelity"],
        "held_out": found["held_out_fidelity"],
        "baseline": found["baseline_fidelity"],
        "rules": len(found["rules"]),
        "classes": len({rule["class"] for rule in found["rules"]} - {None}),
        "seconds": time.perf_counter() - start,
    }


def main() -> None:
    rows = []
    for task in tasks():
        if task.name.split("/")[0] in sys.argv[1:] or not sys.argv[1:]:
            rows.append(measure(task))
            print(task.name, rows[-1], file=sys.stderr, flush=True)
    tables = pd.DataFrame(rows).groupby("table")
    means = tables.mean().assign(least_held_out=tables["held_out"].min(), least_classes=tables["classes"].min())
    print(means.round(3).to_string())


if __name__ == "__main__":
    main()
