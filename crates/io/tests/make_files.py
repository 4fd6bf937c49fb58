"""Writes the small files in `files/` with the tools that users write theirs with. Each holds the same table."""

import datetime
import decimal
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.io
import scipy.sparse
from sklearn.datasets import dump_svmlight_file

FILES = Path(__file__).parent / "files"
X = np.array([[1.5, 0, -2], [0, 4, 0.25], [7, 0, 0], [0, 8, 9]])
Y = np.array([3, 7, 3, 42])
WORDS = ["cat", "café", "cat", "bird"]


def write_numpy() -> None:
    np.save(FILES / "fortran_big_endian.npy", np.asfortranarray(X.astype(">f4")))
    np.savez_compressed(FILES / "extra_arrays.npz", X=X.astype("f2"), X_axes=X[:, :2], y=WORDS, subject=[1, 1, 2, 2])
    np.savez(FILES / "one_hot.npz", data=X, target=np.eye(3)[[0, 1, 0, 2]], feature_names=["a", "b", "c"])
    np.savez(FILES / "unclear.npz", first=X, second=X[:2])
    np.savez(FILES / "pickled.npz", X=X, y=np.array(WORDS, dtype=object))
    scipy.sparse.save_npz(FILES / "scipy_csr.npz", scipy.sparse.csr_matrix(X))
    scipy.sparse.save_npz(FILES / "scipy_csc.npz", scipy.sparse.csc_matrix(X))


def write_matlab_5() -> None:
    domains = {"X_src": X.T, "Y_src": Y, "X_tar": -X.T, "Y_tar": Y[::-1]}
    scipy.io.savemat(FILES / "domains.mat", domains, do_compression=True)
    scipy.io.savemat(
        FILES / "sparse.mat", {"fts": scipy.sparse.csc_matrix(X), "labels": scipy.sparse.csc_matrix(Y * 1.0)}
    )
    scipy.io.savemat(FILES / "struct.mat", {"set": {"X": X, "y": np.array(WORDS, dtype=object), "note": "text"}})
    scipy.io.savemat(FILES / "characters.mat", {"X": X, "y": WORDS})
    scipy.io.savemat(FILES / "complex.mat", {"X": X * 1j, "y": Y})


def write_matlab_73() -> None:
    """No Python library writes this format, so this follows the layout of MATLAB's own files."""

    def classed(node: h5py.HLObject, name: str) -> h5py.HLObject:
        node.attrs["MATLAB_class"] = np.bytes_(name)
        return node

    path = FILES / "hdf5.mat"
    with h5py.File(path, "w", userblock_size=512) as file:
        classed(file.create_dataset("X", data=X.T, compression="gzip"), "double")
        classed(file.create_dataset("y", data=Y[None].astype("u1")), "uint8")
        strings = [np.frombuffer(word.encode("utf-16-le"), "u2")[:, None] for word in WORDS]
        cells = [classed(file.create_dataset(f"#refs#/{i}", data=units), "char").ref for i, units in enumerate(strings)]
        more = classed(file.create_group("more"), "struct")
        classed(more.create_dataset("words", data=[cells], dtype=h5py.ref_dtype), "cell")
        group, matrix = classed(more.create_group("sparse"), "double"), scipy.sparse.csc_matrix(X)
        group.attrs["MATLAB_sparse"] = np.uint64(len(X))
        group.update(data=matrix.data, ir=matrix.indices.astype("u8"), jc=matrix.indptr.astype("u8"))
        classed(file.create_dataset("hollow", shape=(40_000, 40_000), dtype="f8", chunks=True), "double")
    with path.open("r+b") as out:
        out.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def write_tables() -> None:
    frame = pd.DataFrame(X, columns=["a", "b", "c"]).assign(label=WORDS)
    frame.to_csv(FILES / "table.csv", index=False)
    frame.to_csv(FILES / "table.tsv.gz", index=False, sep="\t", compression={"method": "gzip", "mtime": 0})
    frame.astype({"a": "f4", "b": "u1", "label": "category"}).to_parquet(FILES / "table.parquet", row_group_size=3)
    dump_svmlight_file(X, Y, str(FILES / "svmlight.dat"), comment="four rows", query_id=[1, 1, 2, 2])
    kinds = {
        "gaps": pa.array([1, None]),
        "flag": pa.array([True, False]),
        "price": pa.array([decimal.Decimal("-1.25"), decimal.Decimal("30.50")]),
        "large": pa.array([4_000_000_000, 1], pa.uint32()),
        "half": pa.array(np.array([0.5, -2], "f2")),
        "day": pa.array([datetime.date(2024, 2, 29), None]),
        "embedding": pa.array([[1.0, 2.0], [3.0, 4.0]]),
    }
    pq.write_table(pa.table(kinds), FILES / "kinds.parquet", compression="zstd")

    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active["A1"] = "Read me first"
    sheet = book.create_sheet("Data")
    sheet["B1"] = "Measurements"
    for row in [[], frame.columns, *frame.itertuples(index=False)]:
        sheet.append([None, *row])
    book.save(FILES / "table.xlsx")
    book.copy_worksheet(sheet)["B4"] = "=1+1"
    book.save(FILES / "two_sheets.xlsx")


for write in (write_numpy, write_matlab_5, write_matlab_73, write_tables):
    write()
