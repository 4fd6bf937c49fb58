"""Experiments on executors and in shards give the table of a single process."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import pytest
import transom
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal
from support import FILES, ROOT, command

EXPERIMENT = """
seeds = [0, 1]
baseline = "1nn"
[data.digits]
domains = { uci = "uci-digits.csv", mnist = "mnist-digits.csv" }
[data.small]
domains = { a = "source.csv", b = "target.csv" }
[[method]]
name = "jda"
grid = { dim = [2, 10], lambda = [0.1, 1] }
select = ["fixed", "circular"]
[[method]]
name = "fimr"
set = { rules = 2, rounds = 2 }
preprocess = "zscore"
"""


@pytest.fixture(scope="module")
def experiment(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("experiment")
    for file in [*(ROOT / "data").glob("*-digits.csv"), FILES / "source.csv", FILES / "target.csv"]:
        shutil.copy(file, folder)
    (folder / "sweep.toml").write_text(EXPERIMENT)
    return folder / "sweep.toml"


@pytest.fixture(scope="module")
def single(experiment: Path) -> pd.DataFrame:
    table = transom.run(experiment)
    assert len(table) >= 4 * 7 and table["accuracy"].notna().all()
    return table


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as connected,
    ):
        yield connected


def assert_same(table: pd.DataFrame, single: pd.DataFrame) -> None:
    columns = single.columns.drop("fit_seconds")
    assert_frame_equal(table[columns], single[columns], rtol=1e-12)


def logged(folder: Path) -> list[str]:
    return (folder / "cells.jsonl").read_text().splitlines()


def die_once(marker: Path, work: Callable[..., str], *args: object) -> str:
    """The first worker to get here is killed while it works, before it can hand back a result."""
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        return work(*args)
    threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGKILL]).start()
    work(*args)
    time.sleep(60)
    raise AssertionError("the worker outlived its kill")


class Fatal(Executor):
    """Kills the worker that gets the fourth group."""

    def __init__(self, executor: Executor, marker: Path) -> None:
        self.executor, self.marker, self.submitted = executor, marker, 0

    def submit(self, work: Callable[..., Any], /, *args: Any, **_: Any) -> Future[Any]:
        self.submitted += 1
        if self.submitted == 4:
            return self.executor.submit(die_once, self.marker, work, *args)
        return self.executor.submit(work, *args)


def test_the_table_is_the_command_lines(experiment: Path, single: pd.DataFrame, tmp_path: Path) -> None:
    printed = command("run", experiment, "--out", tmp_path).stdout
    assert list(pd.read_csv(tmp_path / "results.csv").columns) == list(single.columns)
    assert_same(pd.read_csv(tmp_path / "results.csv"), single)
    assert transom.report(tmp_path).text.strip() == printed.strip()


def test_threads(experiment: Path, single: pd.DataFrame) -> None:
    with ThreadPoolExecutor(2) as executor:
        table = transom.run(experiment, executor=executor, tasks=["a-b"], methods=["jda"])
    assert_same(table, single.query("task == 'a-b' and method != 'fimr'").reset_index(drop=True))


def test_dask(experiment: Path, single: pd.DataFrame, client: Client) -> None:
    assert len({os.getpid(), *client.run(os.getpid).values()}) == 3
    assert_same(transom.run(experiment, executor=client), single)


def test_dask_with_a_worker_killed(experiment: Path, single: pd.DataFrame, client: Client, tmp_path: Path) -> None:
    before, out = set(client.run(os.getpid).values()), tmp_path / "out"
    table = transom.run(experiment, executor=Fatal(client.get_executor(), tmp_path / "killed"), out=out)
    assert len(before & set(client.run(os.getpid).values())) == 1
    assert_same(table, single)
    assert len(logged(out)) == len({line.split('"')[3] for line in logged(out)})


def test_a_broken_pool_keeps_what_finished(experiment: Path, single: pd.DataFrame, tmp_path: Path) -> None:
    out = tmp_path / "out"
    with ProcessPoolExecutor(1) as executor, pytest.raises(BrokenExecutor):
        transom.run(experiment, executor=Fatal(executor, tmp_path / "killed"), out=out)
    kept = logged(out)
    assert kept
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as executor:
        assert_same(transom.run(experiment, executor=executor, out=out), single)
        finished = logged(out)
        # The forked workers still hold the folder's files open.
        assert_same(transom.run(experiment, executor=executor, out=out), single)
    assert finished[: len(kept)] == kept and logged(out) == finished
    assert len(finished) == len({line.split('"')[3] for line in finished})


def test_a_worker_with_other_data_is_refused(experiment: Path, tmp_path: Path) -> None:
    folder = Path(shutil.copytree(experiment.parent, tmp_path / "copy"))

    def change_data() -> None:
        pd.read_csv(FILES / "target.csv")[1:].to_csv(folder / "target.csv", index=False)

    with ThreadPoolExecutor(1, initializer=change_data) as executor, pytest.raises(ValueError, match="other data"):
        transom.run(folder / experiment.name, executor=executor, tasks=["a-b"])


def test_three_shards_of_a_slurm_array(experiment: Path, single: pd.DataFrame, tmp_path: Path) -> None:
    def run_shard(number: int) -> None:
        slurm = {"SLURM_ARRAY_TASK_ID": str(number), "SLURM_ARRAY_TASK_COUNT": "3", "SLURM_CPUS_PER_TASK": "1"}
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        script = ["bash", ROOT / "experiments" / "slurm.sh", experiment, tmp_path / str(number)]
        subprocess.run(list(map(str, script)), env=os.environ | slurm | {"PATH": path}, check=True)

    run_shard(1)
    run_shard(3)
    with pytest.raises(ValueError, match="shard 2/3 is missing"):
        transom.report(tmp_path / "1", tmp_path / "3")
    run_shard(2)
    assert_same(pd.DataFrame(transom.report(*tmp_path.iterdir()).data), single)
