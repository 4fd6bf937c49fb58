"""Experiment files, run here or on an executor.

The calling process alone writes the folder of results. Workers only turn a group of fits into records, so a group
that an executor runs twice still gives one row for each fit.
"""

import contextlib
import functools
import json
import os
import tempfile
import uuid
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, as_completed
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

import pandas as pd

from . import _engine, _outside
from ._base import thread_count
from ._report import Report

Place: TypeAlias = str | os.PathLike[str]

# The columns of results.csv that are no figures.
NAMING = {"task", "method", "seed", "settings", "selection", "verdict", "predictions"}


class Client(Protocol):
    """A Dask client."""

    def get_executor(self) -> Executor: ...


class Job(NamedTuple):
    """All that a worker needs to make the same plan. The token keeps one run's plans and results from another's.

    It is also the identity of each estimator, whose code may have changed since an earlier run.
    """

    experiment: str
    data: str
    methods: tuple[str, ...]
    tasks: tuple[str, ...]
    files: tuple[tuple[str, str], ...]
    estimators: tuple[tuple[str, str, bool], ...]
    assess: bool
    save_predictions: bool
    token: str

    def plan(self) -> _engine.Plan:
        return _engine.Plan(self)


def run(
    experiment: Place,
    *,
    executor: Executor | Client | None = None,
    data: Place | None = None,
    out: Place | None = None,
    methods: Sequence[str] = (),
    tasks: Sequence[str] = (),
    outside: Mapping[str, Any] | None = None,
    assess: bool = False,
    save_predictions: bool = False,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Runs an experiment file as `transom run` does, and returns the table of its `results.csv`.

    A fit that fails has no figures in the table, and gives a `Notice`.

    Parameters
    ----------
    executor
        Any `concurrent.futures` executor, or a Dask client. Each task is a group of fits that share work. Workers
        need the same build of transom, and the experiment and its data at the same paths.
    data
        The folder of data. By default it is `TRANSOM_DATA`, or else the user's cache folder.
    out
        A folder that keeps the results. A run that was stopped resumes from it, and `transom.report` reads it.
    methods, tasks
        Only these, as with `--methods` and `--tasks`.
    outside
        Methods of your own, by label. Each is a scikit-learn or skada estimator, or the path of files of predictions
        with `{task}` and perhaps `{seed}` in it. They never see the target's labels. Estimators never resume.
    assess, save_predictions
        As with `--assess` and `--save-predictions`. The second needs `out`.
    n_jobs
        Threads for each group: by default one per core, but one on an executor, whose workers fill the cores.
    """
    if save_predictions and out is None:
        raise ValueError("save_predictions needs out, the folder to keep them in")
    files = {label: own for label, own in (outside or {}).items() if isinstance(own, str | os.PathLike)}
    estimators = {label: own for label, own in (outside or {}).items() if label not in files}
    job = Job(
        experiment=os.path.abspath(experiment),
        data=os.path.abspath(_engine.data_folder(data)),
        methods=_names(methods),
        tasks=_names(tasks),
        files=tuple((label, os.path.abspath(path)) for label, path in files.items()),
        estimators=tuple(_outside.declare(label, estimator) for label, estimator in estimators.items()),
        assess=assess,
        save_predictions=save_predictions,
        token=uuid.uuid4().hex,
    )
    threads = thread_count(n_jobs)
    with contextlib.nullcontext(out) if out is not None else tempfile.TemporaryDirectory() as folder:
        plan = job.plan()
        store = _engine.Store(plan, Path(folder), threads)
        try:
            if executor is None:
                _run_here(plan, store, estimators, threads)
            else:
                _distribute(job, store, estimators, executor, threads or 1)
        finally:
            results = json.loads(store.finish())
    for failure in dict.fromkeys(results["failures"]):
        warnings.warn(f"failed: {failure}", _engine.Notice, stacklevel=2)
    figures = {name: float for name in results["columns"] if name not in NAMING}
    return pd.DataFrame(results["rows"], columns=results["columns"]).astype(figures)


def report(*folders: Place, against: str | None = None) -> Report:
    """Merges folders of results, such as shards, as `transom report` does. A missing shard is named in an error.

    `data` of the report is the list of rows, which `pandas.DataFrame` takes.
    """
    return Report._from_engine(_engine.experiment_report(folders, against))


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(names.split(",") if isinstance(names, str) else names)


def _run_here(plan: _engine.Plan, store: _engine.Store, estimators: dict[str, Any], threads: int | None) -> None:
    store.run(threads)
    for group, label in store.pending():
        if label is not None:
            for record in _outside.records(estimators[label], plan.trial(group, threads)):
                store.append(record)


def _distribute(
    job: Job, store: _engine.Store, estimators: dict[str, Any], executor: Executor | Client, threads: int
) -> None:
    """Keeps every group that finishes, and only then raises the first error of those that did not."""
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor()
    futures, errors = [], []
    try:
        for group, label in store.pending():
            futures.append(
                executor.submit(run_group, job, group, None if label is None else estimators[label], threads)
            )
        for future in as_completed(futures):
            if (error := future.exception()) is None:
                for records in future.result():
                    store.append(records)
            else:
                errors.append(error)
    finally:
        for future in futures:
            future.cancel()
    if errors:
        raise errors[0]


# A worker reads and checksums the data once, however many groups it gets.
_worker_plan = functools.lru_cache(maxsize=1)(Job.plan)


def run_group(job: Job, group: str, estimator: Any, threads: int) -> list[str]:
    plan = _worker_plan(job)
    if estimator is None:
        return [plan.run(group, threads)]
    return list(_outside.records(estimator, plan.trial(group, threads)))
