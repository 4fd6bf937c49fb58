"""From the engine's list of methods to parameters, docstrings and type stubs.

As a script, this reads `transom methods --json` and writes the stubs beside itself. `tests/refresh` runs it.
"""

import json
import keyword
import sys
import textwrap
from pathlib import Path
from typing import Any, NamedTuple


class Parameter(NamedTuple):
    """A keyword argument of an estimator."""

    name: str
    type: str
    default: object
    help: str


COMMON = [
    Parameter(
        "preprocess",
        "str | Sequence[str] | None",
        None,
        'Steps in place of the method\'s default ones, such as "l1,zscore", "pca:50" or "none".',
    ),
    Parameter("random_state", "int | RandomState | None", 0, "The seed. The same one gives the same result."),
    Parameter("n_jobs", "int | None", None, "Threads; by default, one per core. Results do not depend on it."),
    Parameter("assess", "bool", False, "Whether fit also judges how far to trust the predictions, in assessment_."),
]

OF_CLASSES = [
    Parameter(
        "costs",
        'Literal["balanced"] | Mapping[Any, float] | None',
        None,
        "What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.",
    ),
    Parameter(
        "threshold",
        "Mapping[Any, float] | None",
        None,
        "One label, and the probability from which it is predicted.",
    ),
]

BASES = {"classes": "Estimator", "values": "Regressor"}

STUB_HEADER = """\
# Written by _declarations.py from the engine's list of methods. Do not edit.
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from numpy.random import RandomState

from ._estimator import Estimator
"""


class Method:
    """One entry of `transom methods --json`."""

    def __init__(self, declared: dict[str, Any]) -> None:
        self.name: str = declared["name"]
        self.title: str = declared["title"]
        self.summary: str = declared["summary"]
        self.needs_labelled_target: bool = declared["needs_labelled_target"]
        self.deep: bool = declared["deep"]
        self.accepts: list[str] = declared["accepts"]
        # The name of its class for each task. The first task that it takes has the plain title.
        tasks = [task for task in BASES if task in self.accepts]
        self.classes = dict(zip(tasks, [self.title, f"{self.title}Regressor"], strict=False))
        self.settings = {setting["name"]: _parameter(setting) for setting in declared["settings"]}

    def parameters(self, task: str) -> list[Parameter]:
        return [*self.settings.values(), *COMMON, *OF_CLASSES * (task == "classes")]

    def docstring(self, task: str) -> str:
        lines = [*textwrap.wrap(f"{self.summary}.", 108), "", "Parameters", "----------"]
        for name, kind, default, text in self.parameters(task):
            lines += textwrap.wrap(f"{name} : {kind}, default={_literal(default)}", 112)
            lines += textwrap.wrap(text, 112, initial_indent="    ", subsequent_indent="    ")
        return "\n".join(lines) + "\n"

    def stub(self, task: str) -> str:
        arguments = [textwrap.indent(_argument(parameter), "    ") for parameter in self.parameters(task)]
        signature = ["def __init__(", "    self,", "    *,", *arguments, ") -> None: ..."]
        body = [f'"""{self.docstring(task)}"""', "", *signature]
        return f"class {self.classes[task]}({BASES[task]}):\n" + textwrap.indent("\n".join(body), "    ") + "\n"


def _parameter(setting: dict[str, Any]) -> Parameter:
    name, values, text = setting["name"].replace("-", "_"), setting["range"], f"{setting['help']}."
    if values["type"] == "choice":
        # A default of auto need not be among the choices.
        choices = dict.fromkeys([*values["choices"], setting["default"]])
        kind = f"Literal[{', '.join(map(_literal, choices))}]"
    elif values["type"] == "text":
        kind = "str"
    else:
        kind = "int" if values["type"] == "integer" else "float"
        kind += ' | Literal["auto"]' if setting["default"] == "auto" else ""
        text += f" From {values['min']:g} to {values['max']:g}."
    return Parameter(f"{name}_" if keyword.iskeyword(name) else name, kind, setting["default"], text)


def _argument(parameter: Parameter) -> str:
    """Laid out as ruff would, with a line for each choice if they do not fit in one."""
    name, kind, default, _ = parameter
    if len(f"{name}: {kind} = {_literal(default)},") > 112:
        choices = kind.removeprefix("Literal[").removesuffix("]").split(", ")
        kind = "Literal[\n" + "".join(f"    {choice},\n" for choice in choices) + "]"
    return f"{name}: {kind} = {_literal(default)},"


def _literal(value: object) -> str:
    return json.dumps(value) if isinstance(value, str) else repr(value).replace("e+", "e")


def stubs(methods: list[Method]) -> dict[str, str]:
    """The text of each stub file. A build with no deep methods has nothing to say about theirs."""
    files: dict[str, str] = {}
    for method in methods:
        name = "_deep_methods.pyi" if method.deep else "_methods.pyi"
        files[name] = files.get(name, "") + "".join(f"\n{method.stub(task)}" for task in method.classes)
    regressor = "from ._regressor import Regressor\n"
    return {name: STUB_HEADER + regressor * ("(Regressor)" in text) + text for name, text in files.items()}


if __name__ == "__main__":
    for file, stub in stubs([Method(declared) for declared in json.load(sys.stdin)]).items():
        Path(__file__).with_name(file).write_text(stub, encoding="utf-8")
