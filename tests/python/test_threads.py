"""The GIL, Ctrl-C, threads and forks."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import transom
from numpy.testing import assert_array_equal
from support import small


def test_ctrl_c_from_another_thread_stops_a_fit() -> None:
    """That thread can run only if the GIL is free. Left alone, the fit takes minutes, and then sets `classes_`."""
    rng = np.random.default_rng(0)
    source, target = rng.normal(size=(2, 3000, 64))
    model = transom.TJM(kernel="rbf", landmarks=1500, rounds=1000)
    # A job that a script starts in the background inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(source, np.arange(3000) % 3, X_target=target)
    assert not hasattr(model, "classes_")

    def is_busy() -> bool:
        before = time.process_time()
        time.sleep(0.2)
        return time.process_time() - before > 0.005

    assert not all(is_busy() for _ in range(150)), "the cancelled fit goes on"
    assert small().fit(transom.JDA()).score(small().Xt, small().yt) > 0.9


def test_threads_may_share_a_model() -> None:
    pair = small().arrays()
    model = pair.fit(transom.JDA())
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(model.predict, pair.Xt[:, None]))
    assert_array_equal(np.concatenate(rows), model.predict(pair.Xt))


def fit_small() -> float:
    return small().fit(transom.JDA()).score(small().Xt, small().yt)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_child_can_fit() -> None:
    expected = fit_small()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fit_small).get(timeout=60) == expected


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="threads are counted in /proc")
@pytest.mark.parametrize(("n_jobs", "expected"), [(None, 5), (3, 3)])
def test_a_fit_takes_only_its_share_of_threads(
    n_jobs: int | None, expected: int, monkeypatch: pytest.MonkeyPatch
) -> None:
    def started() -> int:
        before = set(os.listdir("/proc/self/task"))
        small().fit(transom.JDA(n_jobs=n_jobs))
        return len(set(os.listdir("/proc/self/task")) - before)

    monkeypatch.delenv("RAYON_NUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    with ThreadPoolExecutor(1) as fresh:
        assert fresh.submit(started).result() == expected
