"""skada's calling convention, pipelines and scorers."""

from typing import Any

import numpy as np
import pytest
import sklearn
import transom
from numpy.testing import assert_array_equal
from skada import make_da_pipeline, metrics
from skada.model_selection import SourceTargetShuffleSplit
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from support import small

SCORERS = [
    metrics.CircularValidation(),
    metrics.DeepEmbeddedValidation(random_state=0),
    metrics.ImportanceWeightedScorer(),
    metrics.MixValScorer(random_state=0),
    metrics.PredictionEntropyScorer(),
    metrics.SoftNeighborhoodDensity(),
]


def packed() -> tuple[Any, Any, Any]:
    """Both domains shuffled together, with classes from 0 and the target's labels masked."""
    Xs, ys, Xt, _ = small().arrays()
    order = np.random.default_rng(0).permutation(len(Xs) + len(Xt))
    labels, domains = np.append(ys - 1, [-1] * len(Xt)), np.repeat([1, -2], [len(Xs), len(Xt)])
    return np.vstack([Xs, Xt])[order] / 30, labels[order], domains[order]


def test_sample_domain_is_the_same_as_a_separate_target() -> None:
    X, y, domains = packed()
    source = domains > 0
    expected = transom.SA(dim=3).fit(X[source], y[source], X_target=X[~source])
    model = transom.SA(dim=3)
    both = model.fit_transform(X, np.where(source, y, 99), sample_domain=domains)
    assert list(model.classes_) == [0, 1, 2]
    assert_array_equal(both[source], expected.transform(X[source], domain="source"))
    assert_array_equal(both[~source], expected.transform(X[~source]))
    assert_array_equal(model.predict(X, sample_domain=domains)[~source], expected.predict(X[~source]))


def test_source_rows_are_scaled_as_the_source() -> None:
    Xs, ys, Xt, _ = small().arrays()
    model = transom.NearestNeighbor(preprocess="zscore").fit(Xs, ys, X_target=Xt * 100 + 5000)
    assert model.score(Xs, ys, sample_domain=1) == 1 > model.score(Xs, ys)
    with pytest.raises(ValueError, match="allow_source is False"):
        model.predict(Xs, sample_domain=1, allow_source=False)


@pytest.mark.parametrize("steps", [(StandardScaler(), transom.JDA(dim=2)), (transom.JDA(dim=2), SVC())], ids=str)
def test_pipelines(steps: tuple[object, object]) -> None:
    (X, y, domains), (_, _, Xt, yt) = packed(), small().arrays()
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_da_pipeline(*steps).fit(X, y, sample_domain=domains)
        assert np.mean(pipeline.predict(Xt / 30) == yt - 1) > 0.9


@pytest.mark.parametrize("scorer", SCORERS, ids=lambda scorer: type(scorer).__name__)
def test_scorers(scorer: object) -> None:
    X, y, domains = packed()
    with sklearn.config_context(enable_metadata_routing=True):
        splits, pipeline = SourceTargetShuffleSplit(2, test_size=0.4, random_state=0), make_da_pipeline(transom.JDA())
        scores = cross_validate(
            pipeline, X, y, cv=splits, params={"sample_domain": domains}, scoring=scorer, error_score="raise"
        )
    assert np.isfinite(scores["test_score"]).all()


def test_a_search_needs_no_pipeline() -> None:
    X, y, domains = packed()
    with sklearn.config_context(enable_metadata_routing=True):
        splits = SourceTargetShuffleSplit(2, test_size=0.4, random_state=0)
        search = GridSearchCV(transom.JDA(), {"dim": [1, 2]}, cv=splits, scoring=SCORERS[0], error_score="raise")
        assert search.fit(X, y, sample_domain=domains).best_params_ == {"dim": 2}
