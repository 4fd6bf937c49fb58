"""A classifier's `costs` and `threshold`, as the engine takes them."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from ._labels import spell

# Costs as the command line spells them, the cost of each label, or one label with its threshold.
Choice: TypeAlias = str | list[tuple[str, float]] | tuple[str, float]

LIKELIEST = "equal"


def choice(costs: str | Mapping[Any, float] | None, threshold: Mapping[Any, float] | None) -> Choice:
    if threshold is not None:
        if costs is not None:
            raise ValueError("give either costs or threshold, not both")
        if not isinstance(threshold, Mapping) or len(threshold) != 1:
            raise ValueError(f"threshold must map one label to a probability, as in {{1: 0.2}}, not {threshold!r}")
        return _pairs(threshold)[0]
    if isinstance(costs, Mapping):
        return _pairs(costs) or LIKELIEST
    if not isinstance(costs, str | None):
        raise ValueError(f"costs must be 'balanced' or map labels to costs, not {costs!r}")
    return LIKELIEST if costs is None else costs


def _pairs(numbers: Mapping[Any, float]) -> list[tuple[str, float]]:
    return [(spell(label), float(number)) for label, number in numbers.items()]
