"""scikit-learn's conventions."""

import pickle

import numpy as np
import pytest
import sklearn
import transom
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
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
