"""What a fit learns from. The target is given as `X_target`, or by skada's `sample_domain`."""

import inspect
import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._engine import Notice
from ._labels import Labels, as_column, labels
from ._tables import Rows, Table, as_rows, table


class Training(NamedTuple):
    """What a fit may learn labels from. `labels` lists the distinct labels of the labelled `target` too."""

    source: Table
    labels: Labels
    target: tuple[Table, Labels] | None
    domains: Labels | None
    weights: NDArray[np.float64] | None


@dataclass(frozen=True)
class Whole:
    """Target rows or labels that scikit-learn must pass on as they are.

    Its cross-validation cuts any fit parameter that is as long as `X` down to the rows of each fold.
    """

    rows: Rows


def _uncut(value: Rows | None, name: str, source_rows: int) -> Rows | None:
    """The rows in a `Whole`, or those given, with a notice if cross-validation has evidently cut them."""
    if isinstance(value, Whole):
        return value.rows
    if value is not None and np.shape(value)[:1] == (source_rows,):
        frame = inspect.currentframe()
        while frame and not frame.f_globals.get("__name__", "").startswith("sklearn.model_selection._validation"):
            frame = frame.f_back
        if frame:
            advice = f"{name} is as long as X, so cross-validation cuts it too; give it as transom.Whole({name})"
            warnings.warn(advice, Notice, stacklevel=5)
    return value


def is_source(sample_domain: ArrayLike, rows: int) -> NDArray[np.bool_]:
    """As in skada, negative numbers mark target rows. One number stands for all rows."""
    domains = np.asarray(sample_domain)
    if domains.dtype.kind not in "iuf" or not np.isfinite(domains).all():
        raise ValueError("sample_domain: it must hold numbers, which are negative for the target's rows")
    if domains.shape not in [(), (rows,)]:
        raise ValueError(f"sample_domain: it has the shape {domains.shape}, but X has {rows} rows")
    return np.broadcast_to(domains >= 0, rows)


def split(
    X: Rows,
    y: ArrayLike | None,
    X_target: Rows | None,
    sample_domain: ArrayLike | None,
    target_train: tuple[Rows | None, ArrayLike | None],
    sample_weight: ArrayLike | None,
    classes: bool,
) -> tuple[Training, Table]:
    """What to learn from, and the target. The labels and weights of target rows in `X` are dropped here, unread."""
    rows, column = as_rows(X, "X"), as_column(y)
    weights, domains = _weights(sample_weight, rows.shape[0]), None
    X_target = _uncut(X_target, "X_target", rows.shape[0])
    X_train, y_train = target_train
    target_train = _uncut(X_train, "X_target_train", rows.shape[0]), _uncut(y_train, "y_target_train", rows.shape[0])
    if X_target is not None and sample_domain is not None:
        raise ValueError("give either X_target or sample_domain, not both")
    if X_target is not None:
        source, target = table(rows, "X"), table(as_rows(X_target, "X_target"), "X_target")
    elif sample_domain is None:
        _allow_no_target(labels(column).names if classes else [])
        source = target = table(rows, "X")
    else:
        if len(column) != rows.shape[0]:
            raise ValueError(f"X: there are {rows.shape[0]} rows but {len(column)} labels")
        mask = is_source(sample_domain, len(column))
        source, target = table(rows[mask], "X (source rows)"), table(rows[~mask], "X (target rows)")
        column, weights = column[mask], None if weights is None else weights[mask]
        domains = labels(np.broadcast_to(np.asarray(sample_domain), len(mask))[mask])
    if isinstance(X, np.ndarray) and X.ndim == 3:
        source = source._replace(channels=X.shape[2])
    return Training(source, *_with_target_train(column, *target_train), domains, weights), target


def _weights(sample_weight: ArrayLike | None, rows: int) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    weights = np.array(sample_weight, dtype=np.float64)
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight: it has the shape {weights.shape}, but X has {rows} rows")
    return weights


def _with_target_train(
    column: NDArray[Any], X: Rows | None, y: ArrayLike | None
) -> tuple[Labels, tuple[Table, Labels] | None]:
    """The source's labels and the labelled target rows, with one list of distinct labels for both."""
    if X is None and y is None:
        return labels(column), None
    if X is None or y is None:
        raise ValueError("give both X_target_train and y_target_train, or neither")
    more = as_column(y)
    both = labels(np.concatenate([column, more], dtype=None if column.dtype.kind == more.dtype.kind else object))
    first, second = (both._replace(codes=codes) for codes in np.split(both.codes, [len(column)]))
    return first, (table(as_rows(X, "X_target_train"), "X_target_train"), second)


def _allow_no_target(classes: list[str]) -> None:
    """scikit-learn's tools may fit with no target. The source then stands in for it."""
    if "-1" in classes and len(classes) > 2:
        raise ValueError("y: it holds -1, which may mark target rows; give the target as X_target or by sample_domain")
    warnings.warn("there is no target, so nothing is adapted; give X_target or sample_domain", Notice, stacklevel=5)
