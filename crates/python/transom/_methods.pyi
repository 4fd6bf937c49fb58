# Written by _declarations.py from the engine's list of methods. Do not edit.
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from numpy.random import RandomState

from ._estimator import Estimator
from ._regressor import Regressor

class Auto(Estimator):
    """Starts from the best model of the source, and adapts it only where the evidence supports that.

    Parameters
    ----------
    rows : int, default=10000
        Rows of each domain on which the shift is studied and the consensus is trained; the model of the source
        learns from all. From 100 to 1e+08.
    recipe : Literal["unadapted", "new-shares", "same-shares", "clusters", "balanced-clusters", "rescale", "rescale-
    same-shares", "rescale-clusters", "rescale-balanced-clusters", "consensus", "auto"], default="auto"
        A recipe to follow whatever the evidence says.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        rows: int = 10000,
        recipe: Literal[
            "unadapted",
            "new-shares",
            "same-shares",
            "clusters",
            "balanced-clusters",
            "rescale",
            "rescale-same-shares",
            "rescale-clusters",
            "rescale-balanced-clusters",
            "consensus",
            "auto",
        ] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class AutoRegressor(Regressor):
    """Starts from the best model of the source, and adapts it only where the evidence supports that.

    Parameters
    ----------
    rows : int, default=10000
        Rows of each domain on which the shift is studied and the consensus is trained; the model of the source
        learns from all. From 100 to 1e+08.
    recipe : Literal["unadapted", "new-shares", "same-shares", "clusters", "balanced-clusters", "rescale", "rescale-
    same-shares", "rescale-clusters", "rescale-balanced-clusters", "consensus", "auto"], default="auto"
        A recipe to follow whatever the evidence says.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        rows: int = 10000,
        recipe: Literal[
            "unadapted",
            "new-shares",
            "same-shares",
            "clusters",
            "balanced-clusters",
            "rescale",
            "rescale-same-shares",
            "rescale-clusters",
            "rescale-balanced-clusters",
            "consensus",
            "auto",
        ] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class Unadapted(Estimator):
    """No adaptation: a calibrated ensemble of a linear model, a kernel model, a forest and boosted trees.

    Parameters
    ----------
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class UnadaptedRegressor(Regressor):
    """No adaptation: a calibrated ensemble of a linear model, a kernel model, a forest and boosted trees.

    Parameters
    ----------
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class NearestNeighbor(Estimator):
    """No adaptation: the label of the nearest source row.

    Parameters
    ----------
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class NearestNeighborRegressor(Regressor):
    """No adaptation: the label of the nearest source row.

    Parameters
    ----------
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class PCA(Estimator):
    """Principal components of the two domains pooled.

    Parameters
    ----------
    dim : int, default=30
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        dim: int = 30,
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class PCARegressor(Regressor):
    """Principal components of the two domains pooled.

    Parameters
    ----------
    dim : int, default=30
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        dim: int = 30,
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class TCA(Estimator):
    """Transfer component analysis: a projection that brings the domains' means together.

    Parameters
    ----------
    dim : int, default=100
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    lambda_ : float | Literal["auto"], default="auto"
        Regularisation; smaller adapts more strongly; auto is 0.1 on rows of unit length, and grows with longer
        ones. From 1e-09 to 1e+09.
    kernel : Literal["primal", "linear", "rbf"], default="primal"
        The kernel, or primal for none.
    gamma : float | Literal["auto"], default="auto"
        RBF kernel exp(-gamma d^2); auto is 1 / mean squared distance. From 1e-12 to 1e+12.
    landmarks : int | Literal["auto"], default="auto"
        Rows behind the RBF kernel; auto takes all up to 4000, and else a Nystrom sample of at most 1000. From 1 to
        100000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        dim: int = 100,
        lambda_: float | Literal["auto"] = "auto",
        kernel: Literal["primal", "linear", "rbf"] = "primal",
        gamma: float | Literal["auto"] = "auto",
        landmarks: int | Literal["auto"] = "auto",
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class TCARegressor(Regressor):
    """Transfer component analysis: a projection that brings the domains' means together.

    Parameters
    ----------
    dim : int, default=100
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    lambda_ : float | Literal["auto"], default="auto"
        Regularisation; smaller adapts more strongly; auto is 0.1 on rows of unit length, and grows with longer
        ones. From 1e-09 to 1e+09.
    kernel : Literal["primal", "linear", "rbf"], default="primal"
        The kernel, or primal for none.
    gamma : float | Literal["auto"], default="auto"
        RBF kernel exp(-gamma d^2); auto is 1 / mean squared distance. From 1e-12 to 1e+12.
    landmarks : int | Literal["auto"], default="auto"
        Rows behind the RBF kernel; auto takes all up to 4000, and else a Nystrom sample of at most 1000. From 1 to
        100000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        dim: int = 100,
        lambda_: float | Literal["auto"] = "auto",
        kernel: Literal["primal", "linear", "rbf"] = "primal",
        gamma: float | Literal["auto"] = "auto",
        landmarks: int | Literal["auto"] = "auto",
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class JDA(Estimator):
    """Joint distribution adaptation: brings the domains' means and each class's means together.

    Parameters
    ----------
    dim : int, default=100
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    lambda_ : float | Literal["auto"], default="auto"
        Regularisation; smaller adapts more strongly; auto is 0.1 on rows of unit length, and grows with longer
        ones. From 1e-09 to 1e+09.
    kernel : Literal["primal", "linear", "rbf"], default="primal"
        The kernel, or primal for none.
    rounds : int, default=10
        Most rounds of pseudo-labelling. From 1 to 1000.
    gamma : float | Literal["auto"], default="auto"
        RBF kernel exp(-gamma d^2); auto is 1 / mean squared distance. From 1e-12 to 1e+12.
    landmarks : int | Literal["auto"], default="auto"
        Rows behind the RBF kernel; auto takes all up to 4000, and else a Nystrom sample of at most 1000. From 1 to
        100000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        dim: int = 100,
        lambda_: float | Literal["auto"] = "auto",
        kernel: Literal["primal", "linear", "rbf"] = "primal",
        rounds: int = 10,
        gamma: float | Literal["auto"] = "auto",
        landmarks: int | Literal["auto"] = "auto",
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class FIMR(Estimator):
    """FIMR-FTL: readable fuzzy rules map both domains to a space where they match and keep their neighbours.

    Parameters
    ----------
    rules : int, default=4
        Number of fuzzy rules. From 1 to 200.
    dim : int, default=40
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    alpha : float | Literal["auto"], default="auto"
        Weight of the discrepancy between the domains; auto is 10 over the rows' mean squared length, and at most
        10. From 0 to 1e+09.
    beta : float | Literal["auto"], default="auto"
        Weight of the graph that keeps neighbours together; auto is a tenth of alpha's auto. From 0 to 1e+09.
    neighbors : int, default=5
        Neighbours of each row in the graph. From 1 to 1000.
    fuzzifier : float | Literal["auto"], default="auto"
        Softness of fuzzy c-means; auto keeps the rules apart. From 1.001 to 10.
    width : float, default=1.0
        Factor on the variance of each membership function. From 1e-06 to 1e+06.
    conjunction : Literal["geometric", "product"], default="geometric"
        A rule's strength: the geometric mean of its memberships, or the paper's product.
    mmd : Literal["joint", "marginal", "conditional"], default="joint"
        Which discrepancies to reduce; values take marginal.
    rounds : int, default=10
        Most rounds of pseudo-labelling. From 1 to 1000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        rules: int = 4,
        dim: int = 40,
        alpha: float | Literal["auto"] = "auto",
        beta: float | Literal["auto"] = "auto",
        neighbors: int = 5,
        fuzzifier: float | Literal["auto"] = "auto",
        width: float = 1.0,
        conjunction: Literal["geometric", "product"] = "geometric",
        mmd: Literal["joint", "marginal", "conditional"] = "joint",
        rounds: int = 10,
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class FIMRRegressor(Regressor):
    """FIMR-FTL: readable fuzzy rules map both domains to a space where they match and keep their neighbours.

    Parameters
    ----------
    rules : int, default=4
        Number of fuzzy rules. From 1 to 200.
    dim : int, default=40
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    alpha : float | Literal["auto"], default="auto"
        Weight of the discrepancy between the domains; auto is 10 over the rows' mean squared length, and at most
        10. From 0 to 1e+09.
    beta : float | Literal["auto"], default="auto"
        Weight of the graph that keeps neighbours together; auto is a tenth of alpha's auto. From 0 to 1e+09.
    neighbors : int, default=5
        Neighbours of each row in the graph. From 1 to 1000.
    fuzzifier : float | Literal["auto"], default="auto"
        Softness of fuzzy c-means; auto keeps the rules apart. From 1.001 to 10.
    width : float, default=1.0
        Factor on the variance of each membership function. From 1e-06 to 1e+06.
    conjunction : Literal["geometric", "product"], default="geometric"
        A rule's strength: the geometric mean of its memberships, or the paper's product.
    mmd : Literal["joint", "marginal", "conditional"], default="joint"
        Which discrepancies to reduce; values take marginal.
    rounds : int, default=10
        Most rounds of pseudo-labelling. From 1 to 1000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        rules: int = 4,
        dim: int = 40,
        alpha: float | Literal["auto"] = "auto",
        beta: float | Literal["auto"] = "auto",
        neighbors: int = 5,
        fuzzifier: float | Literal["auto"] = "auto",
        width: float = 1.0,
        conjunction: Literal["geometric", "product"] = "geometric",
        mmd: Literal["joint", "marginal", "conditional"] = "joint",
        rounds: int = 10,
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class GFK(Estimator):
    """Geodesic flow kernel: averages over the subspaces between the source's and the target's.

    Parameters
    ----------
    dim : int, default=20
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        dim: int = 20,
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class GFKRegressor(Regressor):
    """Geodesic flow kernel: averages over the subspaces between the source's and the target's.

    Parameters
    ----------
    dim : int, default=20
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        dim: int = 20,
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class TSL(Estimator):
    """Transfer subspace learning: moves the principal subspace so that the domains' densities agree.

    Parameters
    ----------
    dim : int, default=30
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    lambda_ : float, default=1.0
        Weight of the divergence between the densities. From 0 to 1e+09.
    rounds : int, default=20
        Steps of descent. From 1 to 1000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        dim: int = 30,
        lambda_: float = 1.0,
        rounds: int = 20,
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class TJM(Estimator):
    """Transfer joint matching: matches the domains' means while it reweights source rows.

    Parameters
    ----------
    dim : int, default=30
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    lambda_ : float, default=1.0
        Weight of the penalty on rows. From 1e-09 to 1e+09.
    kernel : Literal["linear", "rbf"], default="linear"
        The kernel.
    rounds : int, default=10
        Rounds of reweighting. From 1 to 1000.
    gamma : float | Literal["auto"], default="auto"
        RBF kernel exp(-gamma d^2); auto is 1 / mean squared distance. From 1e-12 to 1e+12.
    landmarks : int | Literal["auto"], default="auto"
        Rows behind the RBF kernel; auto takes all up to 4000, and else a Nystrom sample of at most 1000. From 1 to
        100000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        dim: int = 30,
        lambda_: float = 1.0,
        kernel: Literal["linear", "rbf"] = "linear",
        rounds: int = 10,
        gamma: float | Literal["auto"] = "auto",
        landmarks: int | Literal["auto"] = "auto",
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class SA(Estimator):
    """Subspace alignment: turns the source's principal subspace towards the target's.

    Parameters
    ----------
    dim : int, default=30
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        dim: int = 30,
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class SARegressor(Regressor):
    """Subspace alignment: turns the source's principal subspace towards the target's.

    Parameters
    ----------
    dim : int, default=30
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        dim: int = 30,
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class CORAL(Estimator):
    """Correlation alignment: gives the source the target's mean and covariance.

    Parameters
    ----------
    lambda_ : float, default=1.0
        Added to each covariance's diagonal, in units of the mean variance. From 1e-09 to 1e+09.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        lambda_: float = 1.0,
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class CORALRegressor(Regressor):
    """Correlation alignment: gives the source the target's mean and covariance.

    Parameters
    ----------
    lambda_ : float, default=1.0
        Added to each covariance's diagonal, in units of the mean variance. From 1e-09 to 1e+09.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        lambda_: float = 1.0,
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class MEDA(Estimator):
    """Manifold embedded distribution alignment: a kernel classifier on GFK features with MMD and graph penalties.

    Parameters
    ----------
    dim : int, default=20
        Dimensions of each domain's subspace in GFK. From 1 to 100000.
    lambda_ : float, default=10.0
        Weight of the discrepancy between the domains. From 0 to 1e+09.
    eta : float, default=0.1
        Weight of the classifier's norm. From 1e-09 to 1e+09.
    rho : float, default=1.0
        Weight of the graph that keeps neighbours together. From 0 to 1e+09.
    mu : float, default=0.5
        Share of the discrepancy that is taken class by class. From 0 to 1.
    neighbors : int, default=10
        Neighbours of each row in the graph. From 1 to 1000.
    rounds : int, default=10
        Most rounds of pseudo-labelling. From 1 to 1000.
    gamma : float | Literal["auto"], default="auto"
        RBF kernel exp(-gamma d^2); auto is 1 / mean squared distance. From 1e-12 to 1e+12.
    landmarks : int | Literal["auto"], default="auto"
        Rows behind the RBF kernel; auto takes all up to 4000, and else a Nystrom sample of at most 1000. From 1 to
        100000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        dim: int = 20,
        lambda_: float = 10.0,
        eta: float = 0.1,
        rho: float = 1.0,
        mu: float = 0.5,
        neighbors: int = 10,
        rounds: int = 10,
        gamma: float | Literal["auto"] = "auto",
        landmarks: int | Literal["auto"] = "auto",
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class CMMS(Estimator):
    """Class centroid matching: pairs the target's clusters with the source's classes, relearning its graph.

    Parameters
    ----------
    dim : int, default=40
        Dimensions of the shared space, at most the data's rank. From 1 to 100000.
    components : int, default=128
        Principal components that the method starts from. From 1 to 100000.
    alpha : float, default=0.1
        Weight of the target's clustering. From 0 to 1e+09.
    beta : float, default=0.1
        Weight of the projection's norm. From 1e-09 to 1e+09.
    gamma : float, default=5.0
        Weight of the graph that keeps neighbours together. From 0 to 1e+09.
    whiten : float, default=0.5
        How far the projection is whitened; the paper's is 1. From 0 to 1.
    neighbors : int, default=10
        Neighbours of each row in the graph. From 1 to 1000.
    rounds : int, default=10
        Most rounds of pseudo-labelling. From 1 to 1000.
    unit : Literal["auto", "yes", "no"], default="auto"
        Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up.
    search : Literal["auto", "exact"], default="auto"
        Neighbour search; auto is approximate in a domain of more than 30000 rows.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        dim: int = 40,
        components: int = 128,
        alpha: float = 0.1,
        beta: float = 0.1,
        gamma: float = 5.0,
        whiten: float = 0.5,
        neighbors: int = 10,
        rounds: int = 10,
        unit: Literal["auto", "yes", "no"] = "auto",
        search: Literal["auto", "exact"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class DIPLS(Regressor):
    """Domain-invariant PLS: a linear calibration for values that carries over to another instrument.

    Parameters
    ----------
    components : int | Literal["auto"], default="auto"
        Latent variables; auto is chosen on held-out rows. From 1 to 256.
    lambda_ : float | Literal["auto"], default="auto"
        Weight of the difference between the domains' covariances; 0 is plain PLS, and auto suits each component.
        From 0 to 1e+18.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        components: int | Literal["auto"] = "auto",
        lambda_: float | Literal["auto"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class FeatureAugmentation(Estimator):
    """Feature augmentation: a shared linear model, which labelled target rows correct for their domain.

    Parameters
    ----------
    penalty : float | Literal["auto"], default="auto"
        Weight of the linear model's squared norm, in units of the features' mean variance; auto is chosen on held-
        out rows. From 1e-09 to 1e+09.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        penalty: float | Literal["auto"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class FeatureAugmentationRegressor(Regressor):
    """Feature augmentation: a shared linear model, which labelled target rows correct for their domain.

    Parameters
    ----------
    penalty : float | Literal["auto"], default="auto"
        Weight of the linear model's squared norm, in units of the features' mean variance; auto is chosen on held-
        out rows. From 1e-09 to 1e+09.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        penalty: float | Literal["auto"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class SOT(Estimator):
    """Substructural optimal transport: moves each class's clusters onto the target's clusters.

    Parameters
    ----------
    representation : Literal["centers", "gaussians"], default="centers"
        Compare substructures by their centres, or by their centres and deviations.
    clustering : Literal["diagonal", "full", "kmeans"], default="diagonal"
        Gaussian mixtures with diagonal or full covariances, or k-means.
    source_clusters : int | Literal["auto"], default="auto"
        Substructures in each source class; auto asks BIC. From 1 to 1000.
    target_clusters : int | Literal["auto"], default="auto"
        Substructures in the target; auto asks BIC. From 1 to 10000.
    floor : float, default=0.001
        Added to each cluster's variances, as a share of the mean variance. From 1e-12 to 1000.
    target_weights : Literal["mixture", "uniform"], default="mixture"
        Weigh the target's substructures by their sizes, or equally as the paper does.
    lambda1 : float, default=0.3
        Entropy of the source weights; more makes them more even. From 1e-06 to 1e+06.
    lambda_ : float, default=0.02
        Weight of the plan's entropy, against costs with a median of 1. From 1e-06 to 1e+06.
    eta : float, default=0.1
        Weight of the group lasso, which keeps classes apart; 0 gives the entropic plan. From 0 to 1e+06.
    rounds : int, default=500
        Most rounds of conditional gradient. From 1 to 1e+06.
    anchor : float, default=0.25
        Weight of where a source substructure came from, in labelling; 0 as in the paper. From 0 to 1000.
    sample : int, default=10000
        Most rows of a domain that BIC's candidates are fitted to. From 10 to 1e+09.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        representation: Literal["centers", "gaussians"] = "centers",
        clustering: Literal["diagonal", "full", "kmeans"] = "diagonal",
        source_clusters: int | Literal["auto"] = "auto",
        target_clusters: int | Literal["auto"] = "auto",
        floor: float = 0.001,
        target_weights: Literal["mixture", "uniform"] = "mixture",
        lambda1: float = 0.3,
        lambda_: float = 0.02,
        eta: float = 0.1,
        rounds: int = 500,
        anchor: float = 0.25,
        sample: int = 10000,
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class OTDA(Estimator):
    """Optimal transport of the source rows onto the target rows.

    Parameters
    ----------
    lambda_ : float, default=0.05
        Weight of the plan's entropy, against costs with a median of 1. From 1e-06 to 1e+06.
    eta : float, default=0.3
        Weight of the group lasso, which keeps classes apart; 0 gives the entropic plan. From 0 to 1e+06.
    rounds : int, default=500
        Most rounds of conditional gradient. From 1 to 1e+06.
    sample : int, default=3000
        Most rows of each domain that are transported; a larger domain is sampled. From 1 to 100000.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        lambda_: float = 0.05,
        eta: float = 0.3,
        rounds: int = 500,
        sample: int = 3000,
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class KMM(Estimator):
    """Kernel mean matching: weighs the source's rows so that together they look like the target.

    Parameters
    ----------
    gamma : float | Literal["auto"], default="auto"
        RBF kernel exp(-gamma d^2); auto is 1 / mean squared distance. From 1e-12 to 1e+12.
    bound : float, default=1000.0
        The largest weight of a row. From 1.01 to 1e+06.
    block : int, default=500
        Most source rows that are matched together. From 4 to 100000.
    learner : Literal["linear", "ensemble"], default="linear"
        Logistic or ridge regression, or the ensemble of that, a kernel model and trees.
    penalty : float | Literal["auto"], default="auto"
        Weight of the linear model's squared norm, in units of the features' mean variance; auto is chosen on held-
        out rows. From 1e-09 to 1e+09.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        gamma: float | Literal["auto"] = "auto",
        bound: float = 1000.0,
        block: int = 500,
        learner: Literal["linear", "ensemble"] = "linear",
        penalty: float | Literal["auto"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class KMMRegressor(Regressor):
    """Kernel mean matching: weighs the source's rows so that together they look like the target.

    Parameters
    ----------
    gamma : float | Literal["auto"], default="auto"
        RBF kernel exp(-gamma d^2); auto is 1 / mean squared distance. From 1e-12 to 1e+12.
    bound : float, default=1000.0
        The largest weight of a row. From 1.01 to 1e+06.
    block : int, default=500
        Most source rows that are matched together. From 4 to 100000.
    learner : Literal["linear", "ensemble"], default="linear"
        Logistic or ridge regression, or the ensemble of that, a kernel model and trees.
    penalty : float | Literal["auto"], default="auto"
        Weight of the linear model's squared norm, in units of the features' mean variance; auto is chosen on held-
        out rows. From 1e-09 to 1e+09.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        gamma: float | Literal["auto"] = "auto",
        bound: float = 1000.0,
        block: int = 500,
        learner: Literal["linear", "ensemble"] = "linear",
        penalty: float | Literal["auto"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class ULSIF(Estimator):
    """uLSIF: weighs the source's rows by a least-squares estimate of the ratio of the domains' densities.

    Parameters
    ----------
    gamma : float | Literal["auto"], default="auto"
        RBF kernel exp(-gamma d^2); auto is chosen on held-out rows. From 1e-12 to 1e+12.
    lambda_ : float | Literal["auto"], default="auto"
        Regularisation of the ratio; auto is chosen on held-out rows. From 1e-09 to 1e+09.
    centers : int, default=100
        Target rows that carry a kernel. From 1 to 100000.
    learner : Literal["linear", "ensemble"], default="linear"
        Logistic or ridge regression, or the ensemble of that, a kernel model and trees.
    penalty : float | Literal["auto"], default="auto"
        Weight of the linear model's squared norm, in units of the features' mean variance; auto is chosen on held-
        out rows. From 1e-09 to 1e+09.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        gamma: float | Literal["auto"] = "auto",
        lambda_: float | Literal["auto"] = "auto",
        centers: int = 100,
        learner: Literal["linear", "ensemble"] = "linear",
        penalty: float | Literal["auto"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class ULSIFRegressor(Regressor):
    """uLSIF: weighs the source's rows by a least-squares estimate of the ratio of the domains' densities.

    Parameters
    ----------
    gamma : float | Literal["auto"], default="auto"
        RBF kernel exp(-gamma d^2); auto is chosen on held-out rows. From 1e-12 to 1e+12.
    lambda_ : float | Literal["auto"], default="auto"
        Regularisation of the ratio; auto is chosen on held-out rows. From 1e-09 to 1e+09.
    centers : int, default=100
        Target rows that carry a kernel. From 1 to 100000.
    learner : Literal["linear", "ensemble"], default="linear"
        Logistic or ridge regression, or the ensemble of that, a kernel model and trees.
    penalty : float | Literal["auto"], default="auto"
        Weight of the linear model's squared norm, in units of the features' mean variance; auto is chosen on held-
        out rows. From 1e-09 to 1e+09.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        gamma: float | Literal["auto"] = "auto",
        lambda_: float | Literal["auto"] = "auto",
        centers: int = 100,
        learner: Literal["linear", "ensemble"] = "linear",
        penalty: float | Literal["auto"] = "auto",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...

class TrAdaBoost(Estimator):
    """Boosting for transfer: weighs down the source's rows that disagree with labelled target rows.

    Parameters
    ----------
    rounds : int, default=10
        Rounds of boosting, of which the later half vote. From 1 to 1000.
    penalty : float, default=1.0
        Weight of each linear model's squared norm, in units of the features' mean variance. From 1e-09 to 1e+09.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        rounds: int = 10,
        penalty: float = 1.0,
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class TrAdaBoostRegressor(Regressor):
    """Boosting for transfer: weighs down the source's rows that disagree with labelled target rows.

    Parameters
    ----------
    rounds : int, default=10
        Rounds of boosting, of which the later half vote. From 1 to 1000.
    penalty : float, default=1.0
        Weight of each linear model's squared norm, in units of the features' mean variance. From 1e-09 to 1e+09.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    """

    def __init__(
        self,
        *,
        rounds: int = 10,
        penalty: float = 1.0,
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
    ) -> None: ...
