"""Labels of any type as the text that the engine keeps, and back."""

import contextlib
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import column_or_1d


class Labels(NamedTuple):
    """Distinct labels, their spellings, and each row's index into both, which is -1 where it has no label."""

    values: NDArray[Any]
    names: list[str]
    codes: NDArray[np.intp]

    def spelled(self, names: list[str]) -> NDArray[Any]:
        """The labels that have these spellings."""
        position = {name: index for index, name in enumerate(self.names)}
        return self.values[[position[name] for name in names]]


def as_column(y: ArrayLike | None) -> NDArray[Any]:
    if y is None:
        raise ValueError("y: the estimator requires y to be passed, but the target y is None")
    column = np.asarray(y)
    if isinstance(y, np.ma.MaskedArray):
        column = np.where(np.ma.getmaskarray(y), np.array(None), column)
    elif column.dtype.kind == "U" and pd.isna(objects := np.asarray(y, dtype=object)).any():
        # NumPy has turned a NaN among words into a word.
        column = objects
    return column if column.ndim == 1 else np.asarray(column_or_1d(column, warn=True))


def labels(column: NDArray[Any]) -> Labels:
    codes, values = pd.factorize(column)
    if values.dtype == object and pd.api.types.infer_dtype(values) in ("integer", "floating", "boolean"):
        values = np.array(values.tolist())
    return Labels(values, [spell(value) for value in values], codes)


def spell(label: object) -> str:
    """A whole number is spelled as one whatever its type, as it is when read from an array file."""
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return label.decode() if isinstance(label, bytes) else str(label)


def parse(names: list[str]) -> NDArray[Any]:
    """A model file's labels. They stay text if a spelling, such as `007`, would be lost."""
    if set(names) == {"False", "True"}:
        return np.array([name == "True" for name in names])
    with contextlib.suppress(ValueError):
        numbers = [float(name) if "." in name else int(name) for name in names]
        if all(name.removeprefix("+") == str(number) for name, number in zip(names, numbers, strict=True)):
            return np.array(numbers)
    return np.array(names)


def rank(classes: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Each class's place among the sorted classes, and those. Numbers sort before text."""
    places, ordered = pd.factorize(classes, sort=True)
    return places, ordered.astype(classes.dtype)
