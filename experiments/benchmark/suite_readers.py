"""The formats and layouts that `overview` leaves out, read inside a running process beside their usual readers."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import anndata
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse
import xlwt
from harness import TIMER, Row, output, timed

ROWS, COLUMNS = 20_000, 48
# Workbooks are slow to write, so they hold the first rows only.
SHEET_ROWS = 1_000
PARTS = 10
MINUTE = 60 * 44_100


class Case(NamedTuple):
    name: str
    file: str
    write: Callable[[Path], object]
    peer: str
    read: Callable[[Path], object]
    options: str = ""


def write_xls(frame: pd.DataFrame, path: Path) -> None:
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, cells in enumerate([list(frame), *frame.to_numpy().tolist()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


def write_arff(frame: pd.DataFrame, path: Path) -> None:
    header = "".join(f"@attribute {name} numeric\n" for name in frame)
    path.write_text(f"@relation data\n{header}@data\n{frame.to_csv(index=False, header=False)}")


def write_parts(frame: pd.DataFrame, pattern: Path) -> None:
    for part in range(PARTS):
        frame[part::PARTS].to_csv(str(pattern).replace("*", str(part)), index=False)


def read_parts(pattern: Path) -> pd.DataFrame:
    return pd.concat(map(pd.read_csv, sorted(pattern.parent.glob(pattern.name))))


def cases() -> list[Case]:
    random = np.random.default_rng(1)
    rows = random.normal(size=(ROWS, COLUMNS)).round(6)
    frame = pd.DataFrame(rows).add_prefix("x").assign(label=random.integers(PARTS, size=ROWS))
    sheet, sparse = frame[:SHEET_ROWS], scipy.sparse.csr_matrix(rows * (rows > 0))
    anndata.settings.allow_write_nullable_strings = True
    cells = anndata.AnnData(sparse, obs=frame[["label"]].rename(index=str))
    sound = random.integers(-9999, 9999, size=(MINUTE, 2), dtype=np.int16)
    structs = np.array(list(zip(rows, frame["label"], strict=True)), dtype=[("x", object), ("label", object)])
    grouped = (1e4 * frame).map("{:,.2f}".format)
    return [
        Case("`.xls`", "a.xls", partial(write_xls, sheet), "pandas", pd.read_excel),
        Case("`.ods`", "a.ods", partial(sheet.to_excel, index=False), "pandas", pd.read_excel),
        Case("ARFF", "a.arff", partial(write_arff, frame), "SciPy", scipy.io.arff.loadarff),
        Case(
            "Matrix Market",
            "a.mtx",
            lambda path: scipy.io.mmwrite(path, sparse),
            "SciPy",
            lambda path: scipy.io.mmread(path).tocsr(),
        ),
        Case("AnnData", "a.h5ad", cells.write_h5ad, "anndata", anndata.read_h5ad),
        Case(
            "WAV",
            "a.wav",
            lambda path: scipy.io.wavfile.write(path, 44_100, sound),
            "SciPy",
            lambda path: scipy.io.wavfile.read(path)[1] / 2**15,
        ),
        Case(
            "MATLAB structs", "a.mat", lambda path: scipy.io.savemat(path, {"set": structs}), "SciPy", scipy.io.loadmat
        ),
        Case(
            "Hive partitions",
            "hive",
            partial(frame.to_parquet, partition_cols=["label"]),
            "pandas",
            lambda path: pd.read_parquet(path).to_numpy(float),
        ),
        Case("CSV in parts", "part*.csv", partial(write_parts, frame), "pandas", read_parts),
        Case(
            "Thousands separators",
            "grouped.csv",
            partial(grouped.to_csv, index=False),
            "pandas",
            partial(pd.read_csv, thousands=","),
        ),
        Case(
            "Samples in columns",
            "turned.csv",
            frame.T.to_csv,
            "pandas",
            lambda path: pd.read_csv(path, index_col=0).T,
            ":samples=columns",
        ),
    ]


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for case in cases():
            path = Path(folder, case.file)
            case.write(path)
            seconds = float(output([TIMER, "read", f"{path}{case.options}"]))
            yield Row(case.name, seconds, case.peer, timed(partial(case.read, path)))
