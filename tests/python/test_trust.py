"""The assessment, probabilities, costs, new rows and suggestions, beside the command line."""

import json
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import transom
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from support import ROOT, Pair, command, predictions, small


def faults(rows: int, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """One row in ten is of class 1, which differs a little from class 7."""
    y = pd.Series(np.where(np.arange(rows) % 10 == 3, 1, 7), name="label")
    cells = np.random.default_rng(seed).normal(size=(rows, 3)) + 0.8 * (y == 1).to_numpy()[:, None]
    return pd.DataFrame(cells.round(3), columns=["a", "b", "c"]), y


@pytest.fixture
def pair(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Pair:
    """It is also in the working folder, as the `FILES`."""
    monkeypatch.chdir(tmp_path)
    pair = Pair(*faults(400, 0), *faults(300, 1))
    pair.Xs.assign(label=pair.ys).to_csv("source.csv", index=False)
    pair.Xt.to_csv("target.csv", index=False)
    return pair


FILES = ["--source", "source.csv", "--target", "target.csv"]


@pytest.mark.parametrize("method", ["auto", "jda"])
def test_the_assessment_is_the_same_and_comes_on_request(method: str, pair: Pair) -> None:
    said = json.loads(command("adapt", *FILES, "--method", method, "--json", "--save", "m").stdout)["assessment"]
    model = pair.fit(transom.methods()[method]())
    assert model.assessment_ is None
    assert model.report(pair.Xs, pair.ys, X_target=pair.Xt).data["assessment"] == said
    pair.fit(model.set_params(assess=True))
    for own in model, transom.load("m"), pickle.loads(pickle.dumps(model)):
        assert own.assessment_.data == said and own.assessment_.text.lower().startswith(said["verdict"])
    assert model.decide(costs="balanced").assessment_ is None


def test_a_regressor_is_assessed_in_the_units_of_its_values(pair: Pair) -> None:
    model = transom.AutoRegressor(assess=True).fit(
        pair.Xs[["a", "b"]], 100 * pair.Xs["c"], X_target=pair.Xt[["a", "b"]]
    )
    assert model.assessment_ is not None and 80 < model.assessment_.data["expected"] < 130
    assert "typical error" in str(model.assessment_.html)


@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ({"costs": "balanced"}, ["--costs", "balanced"]),
        ({"costs": {1: 6}}, ["--costs", "1=6"]),
        ({"threshold": {1.0: 0.15}}, ["--threshold", "1=0.15"]),
    ],
)
def test_a_decision_is_the_same_and_is_kept(parameters: dict[str, Any], options: list[str], pair: Pair) -> None:
    printed = predictions("adapt", *FILES, "--probabilities", "--save", "m", *options)
    plain, loaded = pair.fit(transom.Auto()), transom.load("m")
    likeliest = plain.predict(pair.Xt)
    assert (printed["prediction"] == 1).sum() > 2 * (likeliest == 1).sum()
    fitted = pair.fit(transom.Auto(**parameters))
    for model in fitted, loaded, pair.fit(clone(loaded)), pickle.loads(pickle.dumps(plain.decide(**parameters))):
        assert_array_equal(model.predict(pair.Xt), printed["prediction"])
        assert_allclose(model.predict_proba(pair.Xt), printed[["p_1", "p_7"]], atol=1e-6)
    assert plain.get_params() == fitted.get_params()
    assert_array_equal(loaded.decide().predict(pair.Xt), likeliest)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"costs": {4: 2}}, "no class '4'"),
        ({"costs": {1: -2}}, "above 0"),
        ({"costs": [1, 2]}, "map labels to costs"),
        ({"costs": "balance"}, "'balanced'"),
        ({"threshold": 0.2}, "one label"),
        ({"threshold": {1: 20}}, "from 0 to 1"),
        ({"threshold": {1: 0.2}, "costs": "balanced"}, "not both"),
    ],
)
def test_a_decision_that_cannot_be_made_is_refused(parameters: dict[str, Any], cause: str) -> None:
    model = small().fit(transom.JDA())
    for attempt in lambda: small().fit(transom.JDA(**parameters)), lambda: model.decide(**parameters):
        with pytest.raises(ValueError, match=cause):
            attempt()
    assert model.costs is None and model.threshold is None


def test_new_rows_and_suggestions_are_the_same(pair: Pair) -> None:
    model, later = pair.fit(transom.JDA()), faults(200, 2)[0]
    assert model.check_rows(later).data["verdict"] == "good"
    later["b"] += 1.5
    later.loc[9, "c"] = 400
    later.to_csv("later.csv", index=False)
    command("adapt", *FILES, "--method", "jda", "--save", "m")
    said = json.loads(command("predict", "m", "later.csv", "--json", "--mark-unusual", "--out", "out.csv").stdout)
    found = model.check_rows(later)
    assert_array_equal(found.data["unusual"], pd.read_csv("out.csv")["unusual"] == 1)
    assert found.data.pop("unusual")[9] and found.data == said["assessment"] and "b is about" in found.text

    assert_array_equal(model.suggest(later, 7) + 1, predictions("suggest", "m", "later.csv", "--count", 7)["row"])
    for count in -1, 5000:
        with pytest.raises(ValueError, match="count must be"):
            model.suggest(later, count)


def test_an_old_model_has_nothing_to_compare_rows_with() -> None:
    model = transom.load(ROOT / "tests" / "models" / "1nn.model")
    with pytest.raises(ValueError, match="no summary"):
        model.check_rows(small().Xt)
    assert len(model.suggest(small().Xt)) == 20
