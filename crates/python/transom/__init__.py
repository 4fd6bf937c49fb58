"""Transfer learning from a labelled domain to a shifted, unlabelled one, as scikit-learn estimators.

    model = transom.Auto().fit(X_source, y_source, X_target=X_target)
    labels = model.predict(X_target)

`transom.methods()` lists the estimators, and `transom.run` runs an experiment file.
"""

import importlib
from typing import TYPE_CHECKING

from ._engine import VERSION
from ._engine import Notice as Notice

__version__ = VERSION

if TYPE_CHECKING:
    from ._api import *  # noqa: F403
    from ._deep_methods import *  # noqa: F403
    from ._methods import *  # noqa: F403
else:
    # scikit-learn and pandas take a second to import, which the `transom` command must not wait for.
    def __getattr__(name: str) -> object:
        if name == "__all__" or not name.startswith("_"):
            api = importlib.import_module("._api", __name__)
            globals().update({name: getattr(api, name) for name in api.__all__}, **api.CLASSES)
            globals()["__all__"] = ["Notice", *api.__all__, *api.CLASSES]
        if name not in globals():
            raise AttributeError(f"module 'transom' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
