"""Data and helpers that the tests share."""

import io
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pytest
import transom

ROOT = Path(__file__).resolve().parents[2]
FILES = ROOT / "tests" / "files"


def plain(estimators: dict[str, Any]) -> list[str]:
    """The names of those that are shallow, and need no labelled target rows."""
    return [name for name, own in estimators.items() if not (own._method.deep or own._method.needs_labelled_target)]


SHALLOW, REGRESSORS = plain(transom.methods()), plain(transom.regressors())

every_method = pytest.mark.parametrize("method", SHALLOW)


class Pair(NamedTuple):
    Xs: Any
    ys: Any
    Xt: Any
    yt: Any

    def arrays(self) -> "Pair":
        return Pair(*(part.to_numpy() for part in self))

    def fit(self, estimator: transom.Estimator) -> transom.Estimator:
        return estimator.fit(self.Xs, self.ys, X_target=self.Xt)


def read_pair(source: Path, target: Path) -> Pair:
    first, second = pd.read_csv(source), pd.read_csv(target)
    return Pair(first.drop(columns="label"), first["label"], second.drop(columns="label"), second["label"])


def small() -> Pair:
    """60 and 45 rows of 6 columns of whole numbers, in the classes 1, 2 and 3."""
    return read_pair(FILES / "source.csv", FILES / "target.csv")


def digits() -> Pair:
    return read_pair(ROOT / "data" / "uci-digits.csv", ROOT / "data" / "mnist-digits.csv")


def command(*args: object, status: int = 0) -> subprocess.CompletedProcess[str]:
    """Runs the package's `transom` command."""
    done = subprocess.run([sys.executable, "-m", "transom", *map(str, args)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def predictions(*args: object) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(command(*args, "--out", "-").stdout))
