"""What `transom suggest` gains, and how often `transom predict` warns, on the real tasks of tables.py.

TRANSOM_DATA=DIR python experiments/trust.py suggest|alarms [PATTERN]
"""

import contextlib
import io
import json
import re
import sys
import tempfile
from dataclasses import replace

import numpy as np
import pandas as pd
from tables import FEW, PROGRAM, Task, adapt, merit, output, tasks

QUICK = ["--no-assessment"]
SOURCE_ROWS, TARGET_ROWS = 600, 400
BATCHES, MOST_BATCHES = (1, 5, 20, 100, 750), 5


def ask(command: str, rows: pd.DataFrame, *options: str) -> str:
    """What the saved model says of these rows."""
    rows.to_csv("rows.csv", index=False)
    return output([PROGRAM, command, "model", "rows.csv", *options])


def taught(task: Task, known: pd.DataFrame) -> pd.Series:
    """The predictions for the other target rows, once these have their answers."""
    others = task.target.drop(index=known.index)
    return adapt(replace(task, target=others, known=known), QUICK)[0]["prediction"].set_axis(others.index)


def suggest(task: Task) -> dict[str, float]:
    """Suggested rows against random ones, both scored on the rows that neither took."""
    task = replace(task, source=task.source[:SOURCE_ROWS], target=task.target[:TARGET_ROWS])
    adapt(task, [*QUICK, "--save", "model"])
    listed = pd.read_csv(io.StringIO(ask("suggest", task.target.drop(columns=task.answer), "--count", str(FEW))))
    choices = task.target.iloc[listed["row"] - 1], task.target.sample(FEW, random_state=1)
    rest = replace(task, target=task.target.drop(index=pd.concat(choices).index))
    suggested, random = (merit(rest, taught(task, rows)[rest.target.index]) for rows in choices)
    if task.answer == "label":
        return {"points gained": suggested - random}
    return {"log of error ratio": float(np.log(suggested / random))}


def alarms(task: Task) -> dict[str, float]:
    """Half of the target makes the model. Batches of the other half should pass, and the source's rows should not."""

    def check(rows: pd.DataFrame) -> tuple[bool, float]:
        said = json.loads(ask("predict", rows.drop(columns=task.answer), "--json"))["assessment"]
        return said["verdict"] != "good", said["unusual_share"]

    half = len(task.target) // 2
    adapt(replace(task, target=task.target[:half]), [*QUICK, "--method", "1nn", "--save", "model"])
    later, figures = task.target[half:], {}
    for size in BATCHES:
        starts = range(0, len(later), size)[:MOST_BATCHES]
        figures[f"{size} rows"] = 100 * float(np.mean([check(later[start : start + size])[0] for start in starts]))
    others = task.source.drop(columns="domain")[: BATCHES[-1]]
    return figures | {"marked": 100 * check(later)[1], "other domains": 100.0 * check(others)[0]}


if __name__ == "__main__":
    measure, pattern = {"suggest": suggest, "alarms": alarms}[sys.argv[1]], "".join(sys.argv[2:])
    chosen, results = [task for task in tasks() if re.search(pattern, task.name)], {}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for task in chosen:
            results[task.name] = measure(task)
            print(task.name, *(f"{key}: {own:.2f}" for key, own in results[task.name].items()), sep="  ", flush=True)
    print(pd.DataFrame(results).T.agg(["count", "mean", "sem", "median", "min", "max"]).round(3).to_string())
