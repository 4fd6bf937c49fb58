"""The two ways to say which rows are the target: `X_target`, and skada's `sample_domain`."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._engine import Notice
from ._labels import Labels, as_column, labels
from ._tables import Rows, Table, as_rows, table


class Domains(NamedTuple):
    source: Table
    labels: Labels
    target: Table


def is_source(sample_domain: ArrayLike, rows: int) -> NDArray[np.bool_]:
    """As in skada, negative numbers mark target rows. One number stands for all rows."""
    domains = np.asarray(sample_domain)
    if domains.dtype.kind not in "iuf" or not np.isfinite(domains).all():
        raise ValueError("sample_domain: it must hold numbers, which are negative for the target's rows")
    if domains.shape not in [(), (rows,)]:
        raise ValueError(f"sample_domain: it has the shape {domains.shape}, but X has {rows} rows")
    return np.broadcast_to(domains >= 0, rows)


def split(X: Rows, y: ArrayLike | None, X_target: Rows | None, sample_domain: ArrayLike | None) -> Domains:
    """The labels of target rows are dropped here, unread."""
    source, column = as_rows(X, "X"), as_column(y)
    if X_target is not None and sample_domain is not None:
        raise ValueError("give either X_target or sample_domain, not both")
    if X_target is not None:
        return Domains(table(source, "X"), labels(column), table(as_rows(X_target, "X_target"), "X_target"))
    if sample_domain is None:
        return _without_target(table(source, "X"), column)
    if len(column) != source.shape[0]:
        raise ValueError(f"X: there are {source.shape[0]} rows but {len(column)} labels")
    mask = is_source(sample_domain, len(column))
    return Domains(
        table(source[mask], "X (source rows)"), labels(column[mask]), table(source[~mask], "X (target rows)")
    )


def _without_target(source: Table, column: NDArray[Any]) -> Domains:
    """scikit-learn's tools may fit with no target. The source then stands in for it."""
    found = labels(column)
    if "-1" in found.names and len(found.names) > 2:
        raise ValueError("y: it holds -1, which may mark target rows; give the target as X_target or by sample_domain")
    warnings.warn("there is no target, so nothing is adapted; give X_target or sample_domain", Notice, stacklevel=4)
    return Domains(source, found, source)
