"""Writes the small files in `files/` with the tools that users write theirs with. Each holds the same table."""

import datetime
import decimal
from pathlib import Path

import anndata
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.io
import scipy.io.wavfile
import scipy.sparse
import xlwt
from sklearn.datasets import dump_svmlight_file

FILES = Path(__file__).parent / "files"
X = np.array([[1.5, 0, -2], [0, 4, 0.25], [7, 0, 0], [0, 8, 9]])
Y = np.array([3, 7, 3, 42])
LONG = 2**53 + np.array([0, 1, 0, 2])
WORDS = ["cat", "café", "cat", "bird"]


def write_numpy() -> None:
    np.save(FILES / "fortran_big_endian.npy", np.asfortranarray(X.astype(">f4")))
    np.savez_compressed(FILES / "extra_arrays.npz", X=X.astype("f2"), X_axes=X[:, :2], y=WORDS, subject=[1, 1, 2, 2])
    np.savez(FILES / "one_hot.npz", data=X, target=np.eye(3)[[0, 1, 0, 2]], feature_names=["a", "b", "c"])
    np.savez(FILES / "unclear.npz", first=X, second=X[:2])
    np.savez(FILES / "pickled.npz", X=X, y=np.array(WORDS, dtype=object))
    scipy.sparse.save_npz(FILES / "scipy_csr.npz", scipy.sparse.csr_matrix(X))
    scipy.sparse.save_npz(FILES / "scipy_csc.npz", scipy.sparse.csc_matrix(X))
    scipy.sparse.save_npz(FILES / "scipy_coo.npz", scipy.sparse.coo_matrix(X))
    halves = (np.repeat(X / 2, 2, axis=1).ravel(), np.tile([0, 0, 1, 1, 2, 2], 4), 6 * np.arange(5))
    scipy.sparse.save_npz(FILES / "scipy_repeated.npz", scipy.sparse.csr_matrix(halves))
    np.savez(FILES / "long_labels.npz", X=X, y=LONG)
    with h5py.File(FILES / "plain.h5", "w") as file:
        file.update({"set/X": X, "set/y": WORDS})


def write_matlab_5() -> None:
    domains = {"X_src": X.T, "Y_src": Y, "X_tar": -X.T, "Y_tar": Y[::-1]}
    scipy.io.savemat(FILES / "domains.mat", domains, do_compression=True)
    scipy.io.savemat(
        FILES / "sparse.mat", {"fts": scipy.sparse.csc_matrix(X), "labels": scipy.sparse.csc_matrix(Y * 1.0)}
    )
    scipy.io.savemat(FILES / "struct.mat", {"set": {"X": X, "y": np.array(WORDS, dtype=object), "note": "text"}})
    scipy.io.savemat(FILES / "characters.mat", {"X": X, "y": WORDS})
    scipy.io.savemat(FILES / "complex.mat", {"X": X * 1j, "y": Y})
    scipy.io.savemat(FILES / "long_labels.mat", {"X": X, "y": LONG})

    def structs(name: str, fields: list[str], rows: list[tuple]) -> None:
        scipy.io.savemat(FILES / name, {"set": np.array(rows, [(field, object) for field in fields])})

    structs("samples.mat", ["features", "label"], list(zip(X, WORDS, strict=True)))
    structs("records.mat", ["a", "b", "c", "label"], [(*row, word) for row, word in zip(X, WORDS, strict=True)])
    structs("sets.mat", ["X", "y"], [(X, Y), (-X, Y)])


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
    with h5py.File(FILES / "hdf5_samples.mat", "w", userblock_size=512) as file:
        structs = classed(file.create_group("set"), "struct")
        for field, values in {"features": X[:, :, None], "label": Y[:, None, None] * 1.0}.items():
            items = [file.create_dataset(f"#refs#/{field}{i}", data=value) for i, value in enumerate(values)]
            structs.create_dataset(field, data=[[classed(item, "double").ref] for item in items], dtype=h5py.ref_dtype)
    for name in path, FILES / "hdf5_samples.mat":
        with name.open("r+b") as out:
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


def write_workbooks() -> None:
    frame = pd.DataFrame(X, columns=["a", "b", "c"]).assign(label=WORDS)
    frame.to_excel(FILES / "table.ods", index=False)
    merged = pd.DataFrame({"label": ["u", "u", "v", "v", "v"], "a": [1, 2, 3, 4, 5], "b": [6, 7, 8, None, 9]})
    for name in "merged.xlsx", "merged.ods":
        merged.set_index(["label", "a"]).to_excel(FILES / name)
    frame.reindex([0, 1, 9, 2, 3]).to_excel(FILES / "empty_row.xlsx", index=False)
    groups = pd.MultiIndex.from_tuples([("left", "x"), ("left", "y"), ("right", "x"), ("label", "")])
    frame.set_axis(groups, axis=1).to_excel(FILES / "groups.xlsx")

    def old(name: str, table: pd.DataFrame, spans: dict[tuple[int, int], int]) -> None:
        book = xlwt.Workbook()
        sheet = book.add_sheet("data", cell_overwrite_ok=True)
        for (row, column), cell in np.ndenumerate(np.vstack([table.columns, table.where(table.notna(), "")])):
            sheet.write(row, column, cell)
        for (first, last), column in spans.items():
            sheet.write_merge(first, last, column, column, table.iloc[first - 1, column])
        book.save(FILES / name)

    old("table.xls", frame, {})
    old("merged.xls", merged.astype(object), {(1, 2): 0, (3, 5): 0})


def write_parquet() -> None:
    frame = pd.DataFrame(X, columns=["a", "b", "c"]).assign(label=WORDS)
    frame.to_parquet(FILES / "partitions", partition_cols=["label"], index=False, basename_template="part-{i}.parquet")
    awkward = {"region": ["NA", "EU", None, "NA"], "code": LONG, "tags": [[1], [], [1, 2], None]}
    awkward |= {"pair": [[1, 2], None, [3, 4], [5, 6]], "image": [b"\xff"] * 4}
    pd.DataFrame(awkward, index=pd.Index([9, 3, 5, 1], name="specimen")).to_parquet(FILES / "awkward.parquet")


def write_others() -> None:
    obs = pd.DataFrame({"kind": pd.Categorical(WORDS), "donor": pd.array([1, None, 2, 2])}, index=list("wxyz"))
    for name, matrix in ("dense", X), ("csr", scipy.sparse.csr_matrix(X)), ("csc", scipy.sparse.csc_matrix(X)):
        cells = anndata.AnnData(matrix, obs, pd.DataFrame(index=["a", "b", "c"]), obsm={"X_pca": -X[:, :2]})
        cells.write_h5ad(FILES / f"{name}.h5ad", compression="gzip" if name == "csr" else None)
    attributes = "@attribute a numeric\n@attribute b real\n@attribute c numeric\n@attribute label {cat,café,bird}\n"
    rows = "{0 1.5, 2 -2}\n0,4,0.25,café\n7,0,0,'cat'\n0,8,9,bird\n"
    (FILES / "table.arff").write_text(f"@relation r\n{attributes}@data\n{rows}")
    scipy.io.mmwrite(FILES / "sparse.mtx", scipy.sparse.coo_matrix(X))
    scipy.io.mmwrite(FILES / "dense.mtx", X)
    scipy.io.wavfile.write(FILES / "whole.wav", 8000, (2048 * X[:, :2]).astype("i2"))
    scipy.io.wavfile.write(FILES / "float.wav", 8000, (X[:, :2] / 16).astype("f4"))
    groups = pd.DataFrame({"kind": list("uuuvvww"), "site": list("nnsssnn"), "n": range(7), "a": 0.5})
    groups.set_index(["kind", "site", "n"]).to_excel(FILES / "grouped.ods")
    ranged = pd.DataFrame({"a": [1, 2], "seen": pd.date_range("2024", periods=2, tz="Asia/Tokyo")})
    ranged.set_axis(pd.RangeIndex(5, 9, 2, name="id")).to_parquet(FILES / "ranged.parquet")
    scipy.io.wavfile.write(FILES / "double.wav", 8000, X[:, :2] / 16)


for write in (write_numpy, write_matlab_5, write_matlab_73, write_tables, write_workbooks, write_parquet, write_others):
    write()
