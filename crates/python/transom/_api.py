"""The package's public names. There is an estimator class for each method that the engine lists."""

import dataclasses
import json
import os

from . import _engine
from ._declarations import Method
from ._estimator import Estimator
from ._report import Report
from ._sweep import report, run

__all__ = ["Estimator", "Report", "load", "methods", "report", "run"]


def _estimator_class(method: Method) -> type[Estimator]:
    fields = [(parameter.name, parameter.type, parameter.default) for parameter in method.parameters]
    made = dataclasses.make_dataclass(method.title, fields, bases=(Estimator,), repr=False, eq=False, kw_only=True)
    assert issubclass(made, Estimator)
    made.__module__, made.__doc__, made._method = "transom", method.docstring(), method
    return made


CLASSES = {method.title: _estimator_class(method) for method in map(Method, json.loads(_engine.methods()))}


def methods() -> dict[str, type[Estimator]]:
    """The estimator class of each method of this build, by its name on the command line. The default is first."""
    return {estimator._method.name: estimator for estimator in CLASSES.values()}


def load(path: str | os.PathLike[str]) -> Estimator:
    """The fitted estimator in a file from `Estimator.save` or `transom adapt --save`.

    The file spells labels as text. They come back as integers, floats or booleans if all are spelled as such.
    """
    model = _engine.Model.load(path)
    return methods()[json.loads(model.facts())["method"]]._from_model(model)
