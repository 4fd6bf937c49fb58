"""Rows and labels in the forms that users have them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pytest
import transom
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from support import small


def unaligned(rows: Any) -> Any:
    return np.frombuffer(b"\0" + rows.astype(float).tobytes(), offset=1).reshape(rows.shape)


def in_pieces(rows: Any) -> Any:
    """Compressed rows that hold each cell as two halves, out of order."""
    count, width = rows.shape
    parts = np.tile(rows / 2, 2).ravel(), np.tile(np.arange(width), 2 * count), 2 * width * np.arange(count + 1)
    return sparse.csr_array(parts, shape=rows.shape)


FORMS: dict[str, Callable[[Any], Any]] = {
    "fortran": np.asfortranarray,
    "strided": lambda rows: np.repeat(rows[::-1], 2, axis=1)[::-1, ::2].astype(float, order="K"),
    "view": lambda rows: np.repeat(rows.astype(float), 2, axis=1)[:, ::2],
    "unaligned": unaligned,
    "big-endian": lambda rows: rows.astype(">f8"),
    "float16": lambda rows: rows.astype(np.float16),
    "uint8": lambda rows: rows.astype(np.uint8),
    "objects": lambda rows: rows.astype(object),
    "strings": lambda rows: rows.astype(str),
    "windows": lambda rows: np.asfortranarray(rows.reshape(-1, 3, 2)),
    "lists": lambda rows: rows.tolist(),
    "masked": np.ma.masked_invalid,
    "frame": pd.DataFrame,
    "nullable frame": lambda rows: pd.DataFrame(rows).astype("Int64").add_prefix("c"),
    "csc": sparse.csc_matrix,
    "coo": sparse.coo_array,
    "duplicate entries": in_pieces,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_rows_gives_the_same_model(form: str) -> None:
    pair, convert = small().arrays(), FORMS[form]
    expected = pair.fit(transom.JDA(dim=3))
    model = transom.JDA(dim=3).fit(convert(pair.Xs), pair.ys, X_target=convert(pair.Xt))
    assert_array_equal(model.predict(convert(pair.Xt)), expected.predict(pair.Xt))
    assert_allclose(model.transform(convert(pair.Xt)), expected.transform(pair.Xt), atol=1e-9)


def test_input_is_left_as_it_was() -> None:
    pair = small().arrays()
    source, target = pair.Xs.astype(float), in_pieces(pair.Xt)
    transom.JDA(preprocess="zscore,l2").fit(source, pair.ys, X_target=target)
    assert_array_equal(source, pair.Xs)
    assert target.nnz == 2 * pair.Xt.size


@pytest.mark.parametrize(
    "classes",
    [
        np.array(["b", "c", "a"]),
        np.array(["é", "NA", "=1"], dtype=object),
        np.array([b"x", b"z", b"y"]),
        np.array([10, -1, 9], dtype=np.int8),
        np.array([2**62 + 1, 2**62, 0]),
        np.array([0.1, 2, -3], dtype=np.float32),
        np.array([True, False, False]),
    ],
    ids=str,
)
def test_labels_come_back_as_they_were_given(classes: Any) -> None:
    Xs, ys, Xt, _ = small().arrays()
    expected = classes[transom.NearestNeighbor().fit(Xs, ys, X_target=Xt).predict(Xt) - 1]
    model = transom.NearestNeighbor().fit(Xs, classes[ys - 1], X_target=Xt)
    assert_array_equal(model.classes_, np.unique(classes), strict=True)
    assert_array_equal(model.predict(Xt), expected, strict=True)
    assert_array_equal(model.classes_[model.predict_proba(Xt).argmax(axis=1)], expected)
    assert model.score(Xt, expected) == 1


@pytest.mark.parametrize(
    "spoil",
    [
        lambda y: [np.nan, *y[1:]],
        lambda y: [None, *y[1:]],
        lambda y: [np.nan, *map(str, y[1:])],
        lambda y: pd.Series([None, *y[1:]], dtype="Int64"),
        lambda y: pd.Categorical([None, *map(str, y[1:])]),
        lambda y: np.ma.array(y, mask=np.arange(len(y)) == 0),
    ],
)
def test_rows_with_no_label_are_left_out(spoil: Callable[[Any], Any]) -> None:
    Xs, ys, Xt, yt = small().arrays()
    with pytest.warns(transom.Notice, match="left out 1 row with no label"):
        model = transom.JDA().fit(Xs, spoil(ys), X_target=Xt)
    expected = transom.JDA().fit(Xs[1:], ys[1:], X_target=Xt)
    assert_array_equal(model.predict_proba(Xt), expected.predict_proba(Xt))
    assert model.score(Xt, spoil(yt)) == pytest.approx(np.mean(expected.predict(Xt)[1:] == yt[1:]))


def test_masked_cells_are_missing() -> None:
    pair = small().arrays()
    model, mask = pair.fit(transom.JDA()), pair.Xt > 110
    with pytest.warns(transom.Notice, match=f"{mask.sum()} missing cells"):
        found = model.transform(np.ma.array(pair.Xt, mask=mask))
    assert_array_equal(found, model.transform(np.where(mask, np.nan, pair.Xt)))


def test_columns_are_matched_by_name() -> None:
    pair = small()
    model = pair.fit(transom.JDA())
    assert_array_equal(model.transform(pair.Xt.iloc[:, ::-1]), model.transform(pair.Xt))
    with pytest.raises(ValueError, match="it lacks the source's column 'mass'"):
        model.predict(pair.Xt.drop(columns="mass"))
    assert not hasattr(pair.arrays().fit(model), "feature_names_in_")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p: {"X": p.Xs[:, 0]}, r"X: it has the shape \(60,\)"),
        (lambda p: {"X": p.Xs + 1j}, "Complex data"),
        (lambda p: {"X": sparse.csr_array(([1.0], [9], [0] + [1] * 60), shape=(60, 6))}, "ind"),
        (lambda p: {"y": p.ys[1:]}, "60 rows but 59 labels"),
        (lambda p: {"y": np.eye(4)[p.ys]}, "1d array"),
        (lambda p: {"X_target": p.Xt[:0]}, "the target has no rows"),
        (lambda p: {"X_target": p.Xt[:, 1:]}, "it has 5 columns, but the source has 6 features"),
        (lambda p: {"sample_domain": 1}, "not both"),
        (lambda p: {"X_target": None, "sample_domain": [1, -1]}, "but X has 60 rows"),
        (lambda p: {"X_target": None, "sample_domain": p.ys > 1}, "must hold numbers"),
        (lambda p: {"X_target": None, "sample_domain": p.ys}, "the target has no rows"),
    ],
)
def test_bad_input_is_named(change: Callable[[Any], dict[str, Any]], message: str) -> None:
    pair = small().arrays()
    with pytest.raises(ValueError, match=message):
        transom.JDA().fit(**{"X": pair.Xs, "y": pair.ys, "X_target": pair.Xt, **change(pair)})


@pytest.mark.parametrize("setting", [{"n_jobs": 0}, {"n_jobs": 1.5}, {"random_state": -1}, {"dim": None}], ids=str)
def test_bad_parameters_are_named(setting: dict[str, Any]) -> None:
    with pytest.raises(ValueError, match=next(iter(setting))):
        small().fit(transom.JDA(**setting))
