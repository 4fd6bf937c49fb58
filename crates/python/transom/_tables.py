"""Arrays, frames and sparse matrices as the plain tables that the engine's input gate takes.

Nothing here decides what a column means. The gate does, as it does for a file.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

# Anything with one sample a row: an array, nested lists, a data frame or a sparse matrix.
Rows: TypeAlias = Any

NUMERIC_OBJECTS = {"floating", "integer", "mixed-integer-float", "decimal", "empty"}


class CellError(ValueError, TypeError):
    """A cell holds an object such as a list. scikit-learn expects a `TypeError` of that."""


class Sparse(NamedTuple):
    width: int
    starts: NDArray[np.uintp]
    indices: NDArray[np.uint32]
    values: NDArray[np.float64]


class Table(NamedTuple):
    """A text column holds indices into its distinct cells, which `columns` gives with its name. NaN is missing."""

    origin: str
    dense: NDArray[np.float64] | None = None
    sparse: Sparse | None = None
    columns: Sequence[tuple[str | None, list[str] | None]] = ()
    channels: int | None = None


def as_rows(rows: Rows, origin: str) -> Rows:
    """An array, a pandas frame or compressed rows, all of which have a shape and take a mask of rows."""
    if hasattr(rows, "to_pandas"):
        rows = rows.to_pandas()
    if isinstance(rows, np.ndarray) and rows.ndim > 2:
        # Windows or images are flattened, as those in an array file are.
        rows = rows.reshape(len(rows), math.prod(rows.shape[1:]))
    if isinstance(rows, np.ma.MaskedArray) and rows.ndim == 2:
        rows = pd.DataFrame(rows)
    elif not isinstance(rows, pd.DataFrame) and not sparse.issparse(rows):
        rows = np.asarray(rows)
    if rows.ndim != 2:
        raise ValueError(
            f"{origin}: it has the shape {rows.shape}, but a table with one sample a row is needed. "
            "Reshape your data, as with reshape(1, -1) for one sample"
        )
    if rows.shape[1] == 0:
        raise ValueError(f"{origin}: it has 0 feature(s) (shape={rows.shape}) while a minimum of 1 is required.")
    return rows.tocsr() if sparse.issparse(rows) else rows


def table(rows: Rows, origin: str) -> Table:
    """`rows` is from `as_rows`, and messages call it `origin`."""
    if isinstance(rows, pd.DataFrame):
        return _frame(rows, origin)
    _refuse_complex(rows.dtype, origin)
    if sparse.issparse(rows):
        return Table(origin, sparse=_sparse(rows, origin))
    if rows.dtype.kind in "biuf":
        return Table(origin, _floats(rows))
    return _frame(pd.DataFrame(rows), origin)


def _floats(array: NDArray[Any]) -> NDArray[np.float64]:
    """Aligned and contiguous, in either order, and not copied if it is so already."""
    return np.require(array, np.float64, ["A", "F" if array.flags.fnc else "C"])


def _refuse_complex(dtype: Any, origin: str) -> None:
    if dtype.kind == "c":
        raise ValueError(f"{origin}: Complex data not supported; give the magnitudes, or each part as a column")


def _sparse(rows: Any, origin: str) -> Sparse:
    width = rows.shape[1]
    if width > np.iinfo(np.uint32).max:
        raise ValueError(f"{origin}: there are {width} columns, which is too many")
    rows = rows.astype(np.float64, copy=True)
    rows.check_format()
    rows.sum_duplicates()
    return Sparse(width, rows.indptr.astype(np.uintp), rows.indices.astype(np.uint32), rows.data)


def _frame(frame: pd.DataFrame, origin: str) -> Table:
    # pandas numbers the columns of a frame that has no header.
    named = not pd.api.types.is_integer_dtype(frame.columns)
    names = [str(name).strip() if named else None for name in frame.columns.tolist()]
    if all(dtype.kind in "iuf" for dtype in set(frame.dtypes)):
        columns = [(name, None) for name in names] if named else ()
        return Table(origin, _floats(frame.to_numpy(np.float64, na_value=np.nan)), columns=columns)
    cells = np.empty(frame.shape, order="F")
    levels = [_read_column(column, cells[:, index], origin) for index, (_, column) in enumerate(frame.items())]
    is_bare = not named and not any(levels)
    return Table(origin, cells, columns=() if is_bare else list(zip(names, levels, strict=True)))


def _read_column(column: pd.Series, cells: NDArray[np.float64], origin: str) -> list[str] | None:
    """Fills `cells`. Booleans and dates are text, as they would be in a file."""
    _refuse_complex(column.dtype, origin)
    if column.dtype.kind in "iuf" or pd.api.types.infer_dtype(column) in NUMERIC_OBJECTS:
        cells[:] = column.to_numpy(np.float64, na_value=np.nan)
        return None
    try:
        codes, distinct = pd.factorize(column)
    except TypeError as error:
        fault = f"column {column.name!r}: the argument must be a table of strings and numbers ({error})"
        raise CellError(f"{origin}: {fault}") from None
    cells[:] = np.where(codes < 0, np.nan, codes)
    return [cell.decode() if isinstance(cell, bytes) else str(cell) for cell in distinct.tolist()]
