"""The estimator of classes."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_consistent_length

from . import _engine, _labels
from ._base import Base, ToLabels
from ._decision import Choice, choice
from ._tables import Rows


class Estimator(ClassifierMixin, Base):
    """The base of every method's classifier. `classes_` holds the labels, sorted."""

    __doc__ = f"{__doc__}\n\n{Base.__doc__}"
    _task = "classes"
    costs: str | Mapping[Any, float] | None
    threshold: Mapping[Any, float] | None
    __metadata_request__predict_proba = {"sample_domain": True, "allow_source": True}

    def predict(self, X: Rows, sample_domain: ArrayLike | None = None, *, allow_source: bool = True) -> NDArray[Any]:
        """The label of each row. Rows are the target's, unless `sample_domain` says otherwise."""
        classes = self._apply(_engine.Model.predict, X, sample_domain, allow_source)
        return self.classes_[self._places[classes]]

    def predict_proba(
        self, X: Rows, sample_domain: ArrayLike | None = None, *, allow_source: bool = True
    ) -> NDArray[np.float64]:
        """For each row, the probabilities of `classes_`, as from `--probabilities`. Costs do not change them."""
        scores = self._apply(_engine.Model.probabilities, X, sample_domain, allow_source)
        return scores[:, np.argsort(self._places)]

    def decide(
        self, *, costs: str | Mapping[Any, float] | None = None, threshold: Mapping[Any, float] | None = None
    ) -> Self:
        """Replaces the parameters `costs` and `threshold` of a fitted classifier, with no new fit.

        An assessment of other predictions no longer holds, so a change drops it.
        """
        self._model = self._fitted().decided(choice(costs, threshold))
        self.costs, self.threshold = costs, threshold
        return self

    def score(
        self,
        X: Rows,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        sample_domain: ArrayLike | None = None,
        allow_source: bool = True,
    ) -> float:
        """The accuracy on the rows that have a label."""
        predicted = self._apply(_engine.Model.predict, X, sample_domain, allow_source)
        truth = self._model.classes_of(_labels.labels(_labels.as_column(y)))
        weights = np.ones(len(truth)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        check_consistent_length(predicted, truth, weights)
        return float(np.average(predicted == truth, weights=weights * (truth >= 0)))

    def _choice(self) -> Choice:
        return choice(self.costs, self.threshold)

    def _adopt_classes(self, names: list[str], to_labels: ToLabels) -> None:
        # The engine numbers classes as they first appear, and scikit-learn sorts them.
        self._places, self.classes_ = _labels.rank(to_labels(names))
