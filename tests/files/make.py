"""Writes the small pair that the end-to-end tests use, in each binary format.

source.csv and target.csv are the clean files. Values are whole numbers, which every type holds exactly.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import savemat

FOLDER = Path(__file__).parent
NAMES = ["length", "width", "depth", "mass", "speed", "heat"]


def make_domain(rows: int, shift: int, seed: int) -> pd.DataFrame:
    """Three classes, each high in two columns."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(rows) % 3)
    values = 50 + shift + 12 * rng.standard_normal((rows, 6)) + 45 * np.eye(3).repeat(2, axis=1)[labels]
    return pd.DataFrame(np.rint(values).astype(int), columns=NAMES).assign(label=labels + 1)


def main() -> None:
    source, target = make_domain(60, 0, 1), make_domain(45, 10, 2)
    source.to_csv(FOLDER / "source.csv", index=False)
    target.to_csv(FOLDER / "target.csv", index=False)
    source.to_csv(FOLDER / "source.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})
    source.to_excel(FOLDER / "source.xlsx", index=False)
    source.to_parquet(FOLDER / "source.parquet")

    xs, ys, xt = source[NAMES].to_numpy(float), source["label"].to_numpy(), target[NAMES].to_numpy(float)
    np.savez(FOLDER / "f32.npz", X=xs.astype(np.float32), y=ys)
    np.savez(FOLDER / "integer.npz", X=xs.astype(np.int16), y=ys.astype(np.uint8))
    np.savez(FOLDER / "fortran.npz", X=np.asfortranarray(xs), y=ys.astype(float))
    np.save(FOLDER / "target.npy", np.asfortranarray(xt, dtype=np.float32))
    column = ys[:, None].astype(float)
    savemat(FOLDER / "sparse.mat", {"X": sparse.csc_array(xs), "y": sparse.csc_array(column)})
    savemat(FOLDER / "transposed.mat", {"fts": xs.T, "labels": column.T})
    savemat(FOLDER / "struct.mat", {"data": {"X": xs, "y": column}})
    savemat(FOLDER / "unclear.mat", {"first": xs, "second": xs + 1, "y": column})


if __name__ == "__main__":
    main()
