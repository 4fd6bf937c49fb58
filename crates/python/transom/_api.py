"""The package's public names. There is an estimator class for each method and task that the engine lists."""

import dataclasses
import json
import os
from typing import Any

from . import _engine
from ._base import Base, Weighted
from ._declarations import Method
from ._domains import Whole
from ._estimator import Estimator
from ._regressor import Regressor
from ._report import Report
from ._sweep import report, run

__all__ = ["Estimator", "Regressor", "Report", "Whole", "load", "methods", "regressors", "report", "run"]


def _estimator_class(method: Method, task: str) -> type[Base]:
    fields = [(parameter.name, parameter.type, parameter.default) for parameter in method.parameters(task)]
    weighted = not {"weights", f"weighted-{task}"}.isdisjoint(method.accepts)
    bases = (Estimator if task == "classes" else Regressor, *[Weighted] * weighted)
    made = dataclasses.make_dataclass(method.classes[task], fields, bases=bases, repr=False, eq=False, kw_only=True)
    assert issubclass(made, Base)
    made.__module__, made.__doc__, made._method = "transom", method.docstring(task), method
    return made


METHODS = {method.name: method for method in map(Method, json.loads(_engine.methods()))}
CLASSES = {name: _estimator_class(method, task) for method in METHODS.values() for task, name in method.classes.items()}


def methods() -> dict[str, type[Estimator]]:
    """The classifier of each method that predicts classes, by its name on the command line. The default is first."""
    return {own._method.name: own for own in CLASSES.values() if issubclass(own, Estimator)}


def regressors() -> dict[str, type[Regressor]]:
    """The regressor of each method that predicts values, by its name on the command line."""
    return {own._method.name: own for own in CLASSES.values() if issubclass(own, Regressor)}


def load(path: str | os.PathLike[str]) -> Any:
    """The fitted `Estimator` or `Regressor` in a file from `save` or `transom adapt --save`.

    The file spells labels as text. They come back as integers, floats or booleans if all are spelled as such.
    """
    model = _engine.Model.load(path)
    facts = json.loads(model.facts())
    return CLASSES[METHODS[facts["method"]].classes[facts["task"]]]._from_model(model)
