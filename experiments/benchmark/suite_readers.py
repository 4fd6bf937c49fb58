"""Each reader beside the usual Python one, on small, tall and wide tables and on a 500 MB CSV.

Needs `cargo build --release -p transom-io --example read`.
"""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.io
from harness import PROGRAM, Row, fastest, timed
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

READ = Path(PROGRAM).parent / "examples" / "read"
SHAPES = {"small": (1_000, 20), "tall": (100_000, 20), "wide": (400, 5_000)}
MOST_XLSX_CELLS = 20_000
PEERS: dict[str, tuple[str, Callable[[Path], object]]] = {
    "csv": ("pandas", pd.read_csv),
    "csv.gz": ("pandas", pd.read_csv),
    "xlsx": ("pandas", pd.read_excel),
    "parquet": ("pandas", lambda path: pd.read_parquet(path).to_numpy(float)),
    "npz": ("NumPy", lambda path: dict(np.load(path))),
    "mat": ("SciPy", scipy.io.loadmat),
    "svmlight": ("scikit-learn", load_svmlight_file),
}


def write_files(folder: Path, rows: int, columns: int) -> None:
    """The same random table in every format. The svmlight file keeps a tenth of its values."""
    random = np.random.default_rng(0)
    features, labels = random.normal(size=(rows, columns)).round(6), random.integers(10, size=rows)
    frame = pd.DataFrame(features).add_prefix("x").assign(label=labels)
    frame.to_csv(folder / "table.csv", index=False)
    subprocess.run(["gzip", "-1", "--keep", "--force", folder / "table.csv"], check=True)
    frame.to_parquet(folder / "table.parquet")
    np.savez(folder / "table.npz", X=features, y=labels)
    scipy.io.savemat(folder / "table.mat", {"X": features, "y": labels}, do_compression=True)
    dump_svmlight_file(features * (random.random(features.shape) < 0.1), labels, str(folder / "table.svmlight"))
    if features.size <= MOST_XLSX_CELLS:
        frame.to_excel(folder / "table.xlsx", index=False)


def read_seconds(path: Path) -> float:
    return float(subprocess.run([READ, path], check=True, capture_output=True).stdout.split()[0])


def peak_over_matrix(path: Path) -> float:
    """The reader's peak resident memory as a multiple of the matrix that it gives. Linux counts it in KiB."""
    with subprocess.Popen([READ, path], stdout=subprocess.PIPE) as process:
        _, rows, columns = next(iter(process.stdout or [])).split()
        return os.wait4(process.pid, 0)[2].ru_maxrss * 1024 / (8 * int(rows) * int(columns))


def large_csv(folder: Path) -> Row:
    write_files(folder, 5_000, 100)
    header, body = (folder / "table.csv").read_bytes().split(b"\n", 1)
    path = folder / "large.csv"
    with path.open("wb") as out:
        out.write(header + b"\n")
        out.writelines([body] * (500_000_000 // len(body) + 1))
    note = f"peak memory {peak_over_matrix(path):.2f}x the matrix"
    return Row("csv, 500 MB", fastest(partial(read_seconds, path)), "pandas", timed(lambda: pd.read_csv(path)), note)


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        yield large_csv(Path(name))
    for size, (rows, columns) in SHAPES.items():
        with tempfile.TemporaryDirectory() as name:
            write_files(Path(name), rows, columns)
            for kind, (peer, read) in PEERS.items():
                if (path := Path(name) / f"table.{kind}").exists():
                    case = f"{kind}, {size} ({rows} x {columns})"
                    yield Row(case, fastest(partial(read_seconds, path)), peer, timed(partial(read, path)))
