"""What every method's estimator does. The engine does the work; this translates scikit-learn's conventions."""

import json
import numbers
import os
from collections.abc import Callable
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from . import _engine, _labels
from ._decision import LIKELIEST, Choice
from ._declarations import Method
from ._domains import Training, is_source, split
from ._report import Report
from ._tables import Rows, Table, as_rows, table

# A method of the engine's model that takes a table, whether its rows are the source's, and a number of threads.
Work = Callable[[_engine.Model, Table, bool, int | None], NDArray[Any]]


# From spellings of labels to the labels.
ToLabels = Callable[[list[str]], NDArray[Any]]


class Request(NamedTuple):
    """What to fit, as the command line would spell it."""

    method: str
    task: str
    settings: list[tuple[str, str]]
    preprocess: str | None
    choice: Choice
    assess: bool
    seed: int
    threads: int | None


class Extras(TypedDict, total=False):
    """What a fit may be given besides a source and a target. A method that has no use for one refuses it."""

    X_target_train: Rows | None
    y_target_train: ArrayLike | None
    sample_weight: ArrayLike | None


def thread_count(n_jobs: int | None) -> int | None:
    """As in joblib, -1 is every core and -2 is all but one."""
    if n_jobs is None:
        return None
    if not isinstance(n_jobs, numbers.Integral) or n_jobs == 0 or n_jobs > 1024:
        raise ValueError(f"n_jobs must be None, a whole number from 1 to 1024, or negative, not {n_jobs!r}")
    return int(n_jobs if n_jobs > 0 else max(1, _engine.cores() + 1 + n_jobs))


class Base(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """What classifiers and regressors share.

    Rows may be a NumPy array, a data frame or a SciPy sparse matrix. Text columns, missing cells and column names
    are treated as `transom adapt` treats them. Bad input raises `ValueError`, and notes are `Notice` warnings.

    Attributes
    ----------
    n_features_in_ : int
        The number of the source's columns.
    feature_names_in_ : ndarray of str
        Their names, if they have any.
    preprocess_ : list of str
        The preprocessing steps that ran.
    notices_ : list of str
        What reading the data and fitting had to tell.
    curves_ : dict of str to list of float
        What the fit measured in each round.
    assessment_ : Report or None
        How far to trust the predictions, if `assess` was set or the model file says so.
    """

    _method: ClassVar[Method]
    _task: ClassVar[str]
    preprocess: Any
    random_state: Any
    n_jobs: int | None
    assess: bool

    # What pipelines, searches and skada's scorers may route here without being asked to.
    __metadata_request__fit = {"X_target": True, "sample_domain": True, "X_target_train": True, "y_target_train": True}
    __metadata_request__transform = {"sample_domain": True, "allow_source": True}
    __metadata_request__predict = {"sample_domain": True, "allow_source": True}
    __metadata_request__score = {"sample_domain": True, "allow_source": True, "sample_weight": True}

    def fit(
        self,
        X: Rows,
        y: ArrayLike,
        *,
        X_target: Rows | None = None,
        sample_domain: ArrayLike | None = None,
        **extras: Unpack[Extras],
    ) -> Self:
        """Learns from a labelled source and an unlabelled target.

        Parameters
        ----------
        X, y
            The source's rows and labels. A row whose label is None or NaN is left out.
        X_target
            The target's rows.
        sample_domain
            In place of `X_target`, as in skada: a number for each row of `X`, which is negative for the target's.
            The labels of those rows are not read. Each other number is a source domain.
        X_target_train, y_target_train
            Labelled rows of the target domain, to learn from.
        sample_weight
            A weight for each row of `X`.
        """
        request = self._request()
        training, target = self._split(X, y, X_target, sample_domain, extras)
        try:
            model = _engine.Model.fit(request, training, target)
        except ValueError as error:
            if training.weights is None or training.weights.all():
                raise
            raise ValueError(f"{error} (rows whose sample_weight is 0 are left out)") from None
        self._adopt(model, training.labels.spelled)
        return self

    def fit_transform(
        self,
        X: Rows,
        y: ArrayLike,
        *,
        X_target: Rows | None = None,
        sample_domain: ArrayLike | None = None,
        **extras: Unpack[Extras],
    ) -> Any:
        """Fits, and transforms each row of `X` as a row of its own domain."""
        self.fit(X, y, X_target=X_target, sample_domain=sample_domain, **extras)
        return self.transform(X, sample_domain=sample_domain, domain="target" if X_target is None else "source")

    def transform(
        self,
        X: Rows,
        sample_domain: ArrayLike | None = None,
        *,
        domain: Literal["source", "target"] = "target",
        allow_source: bool = True,
    ) -> Any:
        """The rows in the space where the domains have been brought together.

        Each domain has its own way there. `sample_domain` gives the domain row by row, in place of `domain`.
        """
        if domain not in ("source", "target"):
            raise ValueError(f"domain must be 'source' or 'target', not {domain!r}")
        if sample_domain is None and domain == "source":
            sample_domain = 1
        return self._apply(_engine.Model.transform, X, sample_domain, allow_source)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that `transom.load` and `transom predict` read."""
        self._fitted().save(path)

    def describe(self) -> list[str]:
        """What the fit found, in plain words."""
        return self._fitted().describe()

    def suggest(self, X: Rows, count: int = 20) -> NDArray[np.intp]:
        """The positions in `X` of the target rows that are most worth labelling, the most useful first."""
        model, request = self._fitted(), self._request()
        if count < 1:
            raise ValueError(f"count must be at least 1, not {count}")
        places = model.suggest(table(as_rows(X, "X"), "X"), count, request.threads, request.seed)
        return np.array(places, dtype=np.intp)

    def check_rows(self, X: Rows) -> Report:
        """Whether new rows still look like the target that the model was adapted to.

        Its `data` is the `assessment` of `transom predict --json`, and `unusual`: whether each row is unlike any class.
        """
        model, rows = self._fitted(), table(as_rows(X, "X"), "X")
        return Report._from_engine(_engine.resemblance_report(model, rows, thread_count(self.n_jobs)))

    def rule_base(self, X: Rows | None = None) -> Report:
        """A few fuzzy rules that give the model's predictions for `X`: in words, as data, and as a page.

        Without `X` they are a FIMR model's own. The data is that of `transom rules --json`.
        """
        model, rows = self._fitted(), None if X is None else table(as_rows(X, "X"), "X")
        return Report._from_engine(_engine.rules_report(model, rows, thread_count(self.n_jobs)))

    def explain(self, X: Rows, row: int = 0, *, reference: Rows | None = None) -> Report:
        """Which features pushed `X[row]` to its prediction, against the rows of `reference` or else of `X`.

        Its text counts rows from 1.
        """
        model, rows = self._fitted(), as_rows(X, "X")
        if not -rows.shape[0] <= row < rows.shape[0]:
            raise ValueError(f"X: there is no row {row} among its {rows.shape[0]}")
        others = None if reference is None else table(as_rows(reference, "reference"), "reference")
        number, threads = row % rows.shape[0] + 1, thread_count(self.n_jobs)
        return Report._from_engine(_engine.row_report(model, table(rows, "X"), number, others, threads))

    def report(
        self, X: Rows, y: ArrayLike, *, X_target: Rows, y_target: ArrayLike | None = None, **extras: Unpack[Extras]
    ) -> Report:
        """The page of `transom adapt --report` for these settings. `y_target` is used for scoring and nothing else.

        An estimator keeps no data, so this makes a fit of its own, and leaves the estimator as it was.
        """
        truth = None if y_target is None else _labels.labels(_labels.as_column(y_target))
        return Report._from_engine(
            _engine.fit_report(self._request(), *self._split(X, y, X_target, None, extras), truth)
        )

    def _split(
        self, X: Rows, y: ArrayLike, X_target: Rows | None, sample_domain: ArrayLike | None, extras: Extras
    ) -> tuple[Training, Table]:
        for name in extras.keys() - Extras.__optional_keys__:
            raise TypeError(f"got an unexpected keyword argument {name!r}")
        target_train = extras.get("X_target_train"), extras.get("y_target_train")
        return split(X, y, X_target, sample_domain, target_train, extras.get("sample_weight"), self._task == "classes")

    def _request(self) -> Request:
        given = [(name, getattr(self, own.name), own.default) for name, own in self._method.settings.items()]
        settings = [(name, str(value)) for name, value, default in given if str(value) != str(default)]
        steps, seed = self.preprocess, self.random_state
        if steps is not None:
            steps = ",".join(map(str, steps)) or "none" if isinstance(steps, list | tuple) else str(steps)
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        if not 0 <= int(seed) < 2**64:
            raise ValueError(f"random_state must be from 0 to 2**64 - 1, not {seed}")
        assess, threads = bool(self.assess), thread_count(self.n_jobs)
        return Request(self._method.name, self._task, settings, steps, self._choice(), assess, int(seed), threads)

    def _choice(self) -> Choice:
        """Only a classifier has one."""
        return LIKELIEST

    @classmethod
    def _from_model(cls, model: _engine.Model) -> Self:
        facts = json.loads(model.facts())
        stored = facts["settings"]
        settings = {own.name: stored[name] for name, own in cls._method.settings.items() if name in stored}
        estimator = cls(**settings, preprocess=",".join(facts["preprocess"]), random_state=facts["seed"])
        estimator._adopt(model, _labels.parse)
        labels = dict(zip(facts["classes"], _labels.parse(facts["classes"]).tolist(), strict=True))
        for name in filter(facts.get, ("costs", "threshold")):
            setattr(estimator, name, {labels[label]: number for label, number in facts[name].items()})
        return estimator

    def _adopt(self, model: _engine.Model, to_labels: ToLabels) -> None:
        facts = json.loads(model.facts())
        self._adopt_classes(facts["classes"], to_labels)
        self._model = model
        self.n_features_in_: int = facts["width"]
        self.preprocess_: list[str] = facts["preprocess"]
        self.notices_: list[str] = facts["notices"]
        self.curves_: dict[str, list[float]] = {curve["name"]: curve["values"] for curve in facts["curves"]}
        if facts["names"] is not None:
            self.feature_names_in_ = np.array(facts["names"], dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _adopt_classes(self, names: list[str], to_labels: ToLabels) -> None:
        """Only a classifier has any."""

    def _fitted(self) -> _engine.Model:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self._model

    def _apply(self, work: Work, X: Rows, sample_domain: ArrayLike | None, allow_source: bool) -> NDArray[Any]:
        """Passes the rows of each domain through `work`, and puts the results in the order of `X`."""
        model, rows = self._fitted(), as_rows(X, "X")
        if rows.shape[0] == 0:
            raise ValueError("X: there are no rows")
        if sample_domain is None:
            return self._pass(work, model, rows, False)
        source = is_source(sample_domain, rows.shape[0])
        if source.any() and not allow_source:
            raise ValueError("sample_domain: it marks source rows, and allow_source is False")
        if source.all() or not source.any():
            return self._pass(work, model, rows, bool(source[0]))
        results = np.concatenate([self._pass(work, model, rows[source == side], side) for side in (False, True)])
        return results[np.argsort(np.argsort(source, kind="stable"))]

    def _pass(self, work: Work, model: _engine.Model, rows: Rows, source: bool) -> NDArray[Any]:
        cells, threads = table(rows, "X"), thread_count(self.n_jobs)
        try:
            return work(model, cells, source, threads)
        except ValueError as error:
            if cells.columns or rows.shape[1] == self.n_features_in_:
                raise
            # scikit-learn's tools look for their own wording.
            expected = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
            raise ValueError(f"{error} (X has {rows.shape[1]} features, but {expected})") from None

    @property
    def assessment_(self) -> Report | None:
        parts = _engine.assessment_report(self._fitted())
        return None if parts is None else Report._from_engine(parts)

    @property
    def _n_features_out(self) -> int:
        return self._model.dimensions()

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


class Weighted(BaseEstimator):
    """Has pipelines and searches route weights to `fit`."""

    __metadata_request__fit = {"sample_weight": True}
