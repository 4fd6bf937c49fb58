"""scikit-learn's conventions."""

import pickle

import numpy as np
import pytest
import sklearn
import transom
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_validate
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator
from support import REGRESSORS, SHALLOW, every_method, small


@pytest.mark.parametrize(
    "estimator", [*map(transom.methods().get, SHALLOW), *map(transom.regressors().get, REGRESSORS)]
)
def test_estimator_checks(estimator: type) -> None:
    with sklearn.config_context(enable_metadata_routing=False):
        results = check_estimator(estimator(), on_fail=None, on_skip=None)
    failed = {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}
    assert not failed
    assert sum(result["status"] == "passed" for result in results) > 50


@every_method
def test_pickle_and_clone_give_the_same_scores(method: str) -> None:
    pair = small()
    model = pair.fit(transom.methods()[method](random_state=3))
    for copy in pickle.loads(pickle.dumps(model)), pair.fit(clone(model).set_params(n_jobs=3)):
        assert_array_equal(copy.predict_proba(pair.Xt), model.predict_proba(pair.Xt))
        assert_array_equal(copy.feature_names_in_, pair.Xs.columns)


def test_a_setting_that_ends_in_an_underscore_is_no_sign_of_a_fit() -> None:
    with pytest.raises(NotFittedError):
        transom.JDA(lambda_=1.0).predict(small().Xt)


def test_a_pipeline_scales_the_target_too() -> None:
    Xs, ys, Xt, _ = small().arrays()
    scaler, jda = StandardScaler().fit(Xs), transom.JDA(dim=2, preprocess="none")
    expected = clone(jda).fit(scaler.transform(Xs), ys, X_target=scaler.transform(Xt))
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = Pipeline([("scale", StandardScaler()), ("jda", jda)], transform_input=["X_target"])
        assert_array_equal(
            pipeline.fit(Xs, ys, X_target=Xt).predict_proba(Xt), expected.predict_proba(scaler.transform(Xt))
        )


def test_a_later_step_learns_from_source_rows_and_predicts_target_rows() -> None:
    pair = small().arrays()
    model = pair.fit(transom.CORAL())
    source = model.transform(pair.Xs, domain="source")
    assert not np.allclose(source, model.transform(pair.Xs))
    with sklearn.config_context(enable_metadata_routing=False):
        pipeline = make_pipeline(transom.CORAL(), SVC()).fit(pair.Xs, pair.ys, coral__X_target=pair.Xt)
        expected = SVC().fit(source, pair.ys).decision_function(model.transform(pair.Xt))
        assert_array_equal(pipeline.decision_function(pair.Xt), expected)


def test_transform_can_give_a_frame() -> None:
    pair = small()
    model = transom.JDA(dim=2).set_output(transform="pandas")
    assert list(model.fit_transform(pair.Xs, pair.ys, X_target=pair.Xt).columns) == ["jda0", "jda1"]
    assert list(model.transform(pair.Xt[5:]).index) == list(pair.Xt.index[5:])


def test_a_fit_with_no_target_says_so() -> None:
    Xs, ys, _, _ = small()
    with pytest.warns(transom.Notice, match="there is no target"):
        transom.JDA().fit(Xs, ys)
    with pytest.raises(ValueError, match="may mark target rows"):
        transom.JDA().fit(Xs, ys.where(ys.index < 40, -1))


def test_cross_validation_does_not_cut_a_whole_target() -> None:
    rng = np.random.default_rng(0)
    X, Xt, y = rng.normal(size=(60, 3)), rng.normal(size=(60, 3)), np.arange(60) % 2
    folds = [(np.arange(30), np.arange(30, 60))]
    with sklearn.config_context(enable_metadata_routing=False):
        found = cross_validate(
            transom.SA(), X, y, cv=folds, params={"X_target": transom.Whole(Xt)}, return_estimator=True
        )
        with pytest.warns(transom.Notice, match="transom.Whole"):
            cross_validate(transom.SA(), X, y, cv=folds, params={"X_target": Xt})
    alone = transom.SA().fit(X[:30], y[:30], X_target=Xt)
    assert_array_equal(found["estimator"][0].transform(Xt), alone.transform(Xt))


def test_windows_are_summarised() -> None:
    windows = np.random.default_rng(0).normal(size=(30, 64, 2))
    assert transom.SA().fit(windows, np.arange(30) % 2, X_target=windows).preprocess_[0] == "signal:2"
