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
from collections.abc import Sequence
from concurrent.futures import Executor, as_completed
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

import pandas as pd

from . import _engine
from ._base import thread_count
from ._report import Report

Place: TypeAlias = str | os.PathLike[str]

COLUMNS = ["task", "method", "seed", "settings", "selection", "accuracy", "fit_seconds"]


class Client(Protocol):
    """A Dask client."""

    def get_executor(self) -> Executor: ...


class Job(NamedTuple):
    """All that a worker needs to make the same plan. The token keeps one run's plans and results from another's."""

    experiment: str
    data: str
    methods: tuple[str, ...]
    tasks: tuple[str, ...]
    token: str

    def plan(self) -> _engine.Plan:
        return _engine.Plan(self.experiment, self.data, self.methods, self.tasks)


def run(
    experiment: Place,
    *,
    executor: Executor | Client | None = None,
    data: Place | None = None,
    out: Place | None = None,
    methods: Sequence[str] = (),
    tasks: Sequence[str] = (),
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
    n_jobs
        Threads for each group: by default one per core, but one on an executor, whose workers fill the cores.
    """
    paths = [os.path.abspath(path) for path in (experiment, _engine.data_folder(data))]
    job, threads = Job(paths[0], paths[1], _names(methods), _names(tasks), uuid.uuid4().hex), thread_count(n_jobs)
    with contextlib.nullcontext(out) if out is not None else tempfile.TemporaryDirectory() as folder:
        store = _engine.Store(job.plan(), Path(folder), threads)
        try:
            if executor is None:
                store.run(threads)
            else:
                _distribute(job, store, executor, threads or 1)
        finally:
            results = json.loads(store.finish())
    for failure in dict.fromkeys(results["failures"]):
        warnings.warn(f"failed: {failure}", _engine.Notice, stacklevel=2)
    errors = ["rmse", "mae", "r2"] if any(row["rmse"] is not None for row in results["rows"]) else []
    figures = dict.fromkeys(["accuracy", "fit_seconds", *errors], float)
    return pd.DataFrame(results["rows"], columns=[*COLUMNS, *errors]).astype(figures)


def report(*folders: Place, against: str | None = None) -> Report:
    """Merges folders of results, such as shards, as `transom report` does. A missing shard is named in an error.

    `data` of the report is the list of rows, which `pandas.DataFrame` takes.
    """
    return Report._from_engine(_engine.experiment_report(folders, against))


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(names.split(",") if isinstance(names, str) else names)


def _distribute(job: Job, store: _engine.Store, executor: Executor | Client, threads: int) -> None:
    """Keeps every group that finishes, and only then raises the first error of those that did not."""
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor()
    futures, errors = [], []
    try:
        for group in store.pending():
            futures.append(executor.submit(run_group, job, group, threads))
        for future in as_completed(futures):
            if (error := future.exception()) is None:
                store.append(future.result())
            else:
                errors.append(error)
    finally:
        for future in futures:
            future.cancel()
    if errors:
        raise errors[0]


# A worker reads and checksums the data once, however many groups it gets.
_worker_plan = functools.lru_cache(maxsize=1)(Job.plan)


def run_group(job: Job, group: str, threads: int) -> str:
    return _worker_plan(job).run(group, threads)
