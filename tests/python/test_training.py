"""Values, several sources, weights and labelled target rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import transom
from numpy.testing import assert_allclose, assert_array_equal
from support import REGRESSORS, predictions, small


def measured(rows: int, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(0.1 * seed, size=(rows, 3)).round(3), columns=["a", "b", "c"])
    return X, (8 * X["a"] - 4 * X["b"] + rng.normal(size=rows)).round(3).rename("y")


@pytest.mark.parametrize("method", REGRESSORS)
def test_a_regressor_agrees_with_the_command_line(method: str, tmp_path: Path) -> None:
    (Xs, ys), (Xt, yt) = measured(200, 0), measured(80, 1)
    source, target, saved = tmp_path / "s.csv", tmp_path / "t.csv", tmp_path / "m"
    Xs.assign(y=ys).to_csv(source, index=False)
    Xt.to_csv(target, index=False)
    expected = predictions(
        "adapt", "--source", source, "--target", target, "--method", method, "--coverage", 0.8, "--save", saved
    )
    for model in transom.regressors()[method]().fit(Xs, ys, X_target=Xt), transom.load(saved):
        assert isinstance(model, transom.Regressor)
        assert_allclose(np.column_stack([model.predict(Xt), model.predict_interval(Xt, 0.8)]), expected, rtol=1e-9)
        assert model.score(Xt, yt.where(yt.index > 3)) > 0.5
    assert "RMSE" in model.report(Xs, ys, X_target=Xt, y_target=yt).text
    with pytest.raises(ValueError, match="between 0 and 1"):
        model.predict_interval(Xt, 90)


def test_labelled_target_rows_bring_a_class() -> None:
    Xs, ys, Xt, yt = small()
    model = transom.NearestNeighbor()
    model.fit(Xs[ys < 3], ys[ys < 3], X_target=Xt[15:], X_target_train=Xt[:15], y_target_train=yt[:15])
    assert_array_equal(model.classes_, [1, 2, 3])
    assert model.score(Xt[15:], yt[15:]) > 0.85
    with pytest.raises(ValueError, match="both X_target_train and y_target_train"):
        model.fit(Xs, ys, X_target=Xt, X_target_train=Xt)
    with pytest.raises(TypeError, match="X_traget"):
        model.fit(Xs, ys, X_traget=Xt)  # type: ignore[call-arg]


@pytest.mark.parametrize("method", ["tradaboost", "augment"])
def test_a_method_that_needs_labelled_target_rows_learns_from_them(method: str) -> None:
    (Xs, ys), (Xt, yt) = measured(200, 0), measured(80, 1)
    model = transom.regressors()[method]()
    model.fit(Xs, ys, X_target=Xt[20:], X_target_train=Xt[:20], y_target_train=yt[:20] + 3)
    assert model.score(Xt[20:], yt[20:] + 3) > 0.5
    with pytest.raises(ValueError, match="needs labelled target rows"):
        model.fit(Xs, ys, X_target=Xt)


def test_weights_reach_the_engine() -> None:
    Xs, ys, Xt, _ = small()
    with pytest.raises(ValueError, match="cannot take weights"):
        transom.JDA().fit(Xs, ys, X_target=Xt, sample_weight=np.arange(len(ys)) + 1)
    with pytest.raises(ValueError, match="sample_weight: it has the shape"):
        transom.JDA().fit(Xs, ys, X_target=Xt, sample_weight=[1, 2])


def test_sample_domain_keeps_sources_apart() -> None:
    Xs, ys, Xt, _ = small().arrays()
    domains = np.repeat([7, 2, -1], [20, 40, len(Xt)])
    X, y = np.vstack([Xs, Xt]), np.append(ys, [-1] * len(Xt))
    model = transom.JDA()
    training, target = model._split(X, y, None, domains, {})
    report = transom.Report._from_engine(transom._engine.fit_report(model._request(), training, target, None))
    assert report.data["sources"] == 2
