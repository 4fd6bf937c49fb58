"""The classes, docstrings and stubs that derive from the list of methods."""

import inspect
import json

import transom
from support import ROOT, command
from transom._api import METHODS
from transom._declarations import COMMON, OF_CLASSES, stubs

SHARED = {parameter.name for parameter in COMMON + OF_CLASSES}


def test_each_method_has_a_documented_class() -> None:
    listed = json.loads(command("methods", "--json").stdout)
    for task, classes in [("classes", transom.methods()), ("values", transom.regressors())]:
        assert list(classes) == [method["name"] for method in listed if task in method["accepts"]]
    for method in listed:
        estimator = getattr(transom, method["title"])
        parameters = [own for own in inspect.signature(estimator).parameters.values() if own.name not in SHARED]
        assert [parameter.default for parameter in parameters] == [own["default"] for own in method["settings"]]
        assert all(f"\n{parameter.name} : " in estimator.__doc__ for parameter in parameters)
        assert method["title"] in dir(transom)


def test_no_setting_hides_a_method_or_a_common_parameter() -> None:
    taken = {*dir(transom.Estimator), *dir(transom.Regressor), *SHARED}
    for method in METHODS.values():
        assert not taken & {parameter.name for parameter in method.settings.values()}


def test_the_stubs_are_up_to_date() -> None:
    for name, text in stubs(list(METHODS.values())).items():
        stored = (ROOT / "crates" / "python" / "transom" / name).read_text(encoding="utf-8")
        assert stored == text, f"{name} is stale; run tests/refresh"
