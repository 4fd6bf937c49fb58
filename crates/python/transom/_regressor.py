"""The estimator of values."""

import functools

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_consistent_length

from . import _engine, _labels
from ._base import Base
from ._tables import Rows


class Regressor(RegressorMixin, Base):
    """The base of every method's regressor."""

    __doc__ = f"{__doc__}\n\n{Base.__doc__}"
    _task = "values"

    def predict(
        self, X: Rows, sample_domain: ArrayLike | None = None, *, allow_source: bool = True
    ) -> NDArray[np.float64]:
        """The value of each row. Rows are the target's, unless `sample_domain` says otherwise."""
        return self._lines(X, 0.9, sample_domain, allow_source)[:, 0].copy()

    def predict_interval(
        self, X: Rows, coverage: float = 0.9, *, sample_domain: ArrayLike | None = None
    ) -> NDArray[np.float64]:
        """For each row, the lower and upper end of an interval that is meant to hold that share of the true values."""
        return self._lines(X, coverage, sample_domain, True)[:, 1:].copy()

    def score(
        self,
        X: Rows,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        sample_domain: ArrayLike | None = None,
        allow_source: bool = True,
    ) -> float:
        """R² on the rows that have a value."""
        predicted = self.predict(X, sample_domain, allow_source=allow_source)
        truth = _labels.as_column(y).astype(np.float64)
        weights = np.ones(len(truth)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        check_consistent_length(predicted, truth, weights)
        known = ~np.isnan(truth)
        return float(r2_score(truth[known], predicted[known], sample_weight=weights[known]))

    def _lines(
        self, X: Rows, coverage: float, sample_domain: ArrayLike | None, allow_source: bool
    ) -> NDArray[np.float64]:
        return self._apply(functools.partial(_engine.Model.values, coverage=coverage), X, sample_domain, allow_source)
