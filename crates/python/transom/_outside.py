"""A scikit-learn or skada estimator as a method of an experiment. The engine never hands it a label of the target."""

import inspect
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from . import _engine

# skada's marks for a row of the target, and for a class that is not known.
TARGET_DOMAIN, NO_CLASS = -2, -1


def declare(label: str, estimator: Any) -> tuple[str, str, bool]:
    """What the engine must know of an estimator: its label, its description, and whether it takes a seed."""
    if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise ValueError(f"outside: '{label}' must be a path, or an instance with fit and predict, not {estimator!r}")
    description = repr(estimator) if _parameters(estimator) else type(estimator).__name__
    return label, " ".join(description.split()), bool(_open_seeds(estimator))


def records(estimator: Any, trial: _engine.Trial) -> Iterator[str]:
    """Fits a fresh copy for each seed. An error is a failed fit, and the run goes on."""
    for seed in trial.seeds():
        try:
            predicted, seconds = _fit_and_predict(_seeded_copy(estimator, seed), trial)
        except Exception as error:
            yield trial.fail(seed, f"{type(error).__name__}: {error}")
        else:
            yield trial.score(seed, predicted, seconds)


def _parameters(estimator: Any) -> dict[str, Any]:
    """Its own, and those of every estimator in it."""
    return estimator.get_params(deep=True) if hasattr(estimator, "get_params") else {}


def _open_seeds(estimator: Any) -> list[str]:
    parameters = _parameters(estimator).items()
    return [name for name, value in parameters if name.split("__")[-1] == "random_state" and value is None]


def _seeded_copy(estimator: Any, seed: int) -> Any:
    copy = sklearn.clone(estimator, safe=False)
    if names := _open_seeds(copy):
        copy.set_params(**dict.fromkeys(names, seed))
    return copy


def _adapts(estimator: Any) -> bool:
    """Whether it, or an estimator in it, follows skada's convention."""
    parts = [part for part in (estimator, *_parameters(estimator).values()) if hasattr(part, "fit")]
    return any(type(part).__module__.startswith("skada.") or has_fit_parameter(part, "sample_domain") for part in parts)


def _sorted_classes(classes: list[str]) -> NDArray[np.intp]:
    """The engine's indices in the order of their labels, so that the labels 0, 1, 2 are their own codes."""
    try:
        return np.argsort([float(name) for name in classes], kind="stable")
    except ValueError:
        return np.argsort(classes)


def _fit_and_predict(estimator: Any, trial: _engine.Trial) -> tuple[NDArray[np.float64], float]:
    """The target's values or the engine's indices of its classes, and the time that they took."""
    rows, known, weights, order = trial.rows(), trial.labels(), trial.weights(), _sorted_classes(trial.classes())
    y: NDArray[Any] = np.argsort(order)[known.astype(np.intp)] if len(order) else known
    X, target = rows[: len(y)], rows[len(y) :].copy()
    fitting: dict[str, Any] = {}
    predicting: dict[str, Any] = {}
    if adapts := _adapts(estimator):
        marks = np.full(len(target), TARGET_DOMAIN)
        X, y = rows, np.concatenate([y, np.full(len(target), NO_CLASS if len(order) else np.nan)])
        fitting["sample_domain"] = np.concatenate([trial.domains(), marks])
        predicting = {"sample_domain": marks} if _predicts_by_domain(estimator) else {}
    if weights is not None:
        name = "sample_weight" if adapts else _weight_parameter(estimator)
        fitting[name] = np.concatenate([weights, np.ones(len(y) - len(weights))])

    # Pipelines pass sample_domain on only with routing, which importing skada turns on for plain ones too.
    with sklearn.config_context(enable_metadata_routing=adapts):
        start = time.perf_counter()
        estimator.fit(X, y, **fitting)
        answer = estimator.predict(target, **predicting)
        seconds = time.perf_counter() - start

    predicted = np.array(answer, dtype=np.float64)
    if predicted.shape not in [(len(target),), (len(target), 1)]:
        raise ValueError(f"predict gave the shape {predicted.shape} for {len(target)} rows")
    if len(order) and not np.isin(predicted, np.arange(len(order))).all():
        raise ValueError(f"predict must give the classes that fit was given, which are 0 to {len(order) - 1}")
    return (order[predicted.astype(np.intp)].astype(np.float64) if len(order) else predicted).ravel(), seconds


def _weight_parameter(estimator: Any) -> str:
    """A plain pipeline's weights are for its last step."""
    if not isinstance(estimator, Pipeline):
        return "sample_weight"
    name, last = estimator.steps[-1]
    return f"{name}__{_weight_parameter(last)}"


def _predicts_by_domain(estimator: Any) -> bool:
    """Whether predict takes sample_domain. A user's own class may take it in fit alone."""
    parameters = inspect.signature(estimator.predict).parameters
    if "sample_domain" in parameters:
        return True
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return takes_any and any(type(part).__module__.startswith("skada.") for part in _parameters(estimator).values())
