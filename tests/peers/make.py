"""Writes a small generated problem, and in expected.csv what ADAPT, skada and diPLSlib predict for its target.

tests/cli/peers.rs compares transom with them. Needs adapt, skada, diPLSlib and pandas.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from adapt.feature_based import FA
from adapt.instance_based import KMM, ULSIF, TrAdaBoost, TrAdaBoostR2
from diPLSlib.functions import dipals
from skada import KMMReweightAdapter
from sklearn.linear_model import LogisticRegression, Ridge

FEATURES = list("abcd")
RNG = np.random.default_rng(0)


def domain(rows: int, center: float, spreads: list[float], tilt: float) -> pd.DataFrame:
    """The value is curved, so that a linear model depends on how the rows are weighted."""
    x = (center + RNG.normal(size=(rows, 4)) * spreads).round(3)
    value = x @ [1, tilt, 0.5, 0] + x[:, 0] ** 2 + 0.2 * RNG.normal(size=rows)
    label = (x[:, :3] + tilt * x[:, 3:] + 0.5 * RNG.normal(size=(rows, 3))).argmax(axis=1)
    return pd.DataFrame(x, columns=FEATURES).assign(value=value.round(3), label=label)


def ridge(rows: Any) -> Ridge:
    """transom's `penalty=2`, which is in units of the labelled rows' mean variance."""
    return Ridge(alpha=2 * rows.var(axis=0).mean())


def logistic(rows: Any) -> LogisticRegression:
    return LogisticRegression(C=1 / ridge(rows).alpha, tol=1e-9, max_iter=1000)


def weighting(xs: Any, ys: Any, xt: Any) -> dict[str, Any]:
    both, domains = np.vstack([xs, xt]), np.repeat([1, -1], [len(xs), len(xt)])
    by_skada = KMMReweightAdapter(gamma=0.3, B=5, solver="scipy", tol=1e-10).fit(both, sample_domain=domains)
    weights = {
        "kmm": KMM(gamma=0.3, B=5, tol=1e-10, verbose=0).fit_weights(xs, xt),
        "kmm-skada": by_skada.source_weights_,
        "ulsif": ULSIF(gamma=0.3, lambdas=0.1, verbose=0).fit_weights(xs, xt),
    }
    return {name: ridge(xs).fit(xs, ys, own / own.mean()).predict(xt) for name, own in weights.items()}


def di_pls(xs: Any, ys: Any, xt: Any) -> dict[str, Any]:
    x, target, y = xs - xs.mean(axis=0), xt - xt.mean(axis=0), (ys - ys.mean())[:, None]
    slopes = {name: dipals(x, y, x, target, 2, weight)[0] for name, weight in [("pls", 0), ("di-pls", 2000)]}
    return {name: (target @ own).ravel() + ys.mean() for name, own in slopes.items()}


def with_labels(source: pd.DataFrame, few: pd.DataFrame, xt: Any) -> dict[str, Any]:
    """For classes, the probability of the likeliest."""
    xs, xf = source[FEATURES].to_numpy(), few[FEATURES].to_numpy()
    both = np.vstack([xs, xf])
    values, labels = ((source[name].to_numpy(), few[name].to_numpy()) for name in ("value", "label"))
    boosted = TrAdaBoost(logistic(both), Xt=xf, yt=labels[1], verbose=0).fit(xs, labels[0])
    votes = np.average([own.predict_proba(xt) for own in boosted.estimators_[5:]], 0, boosted.estimator_weights_[5:])
    assert (votes.argmax(axis=1) == boosted.predict(xt)).all()

    def design(rows: Any) -> Any:
        """transom augments centred rows of unit mean variance, and a constant."""
        return np.column_stack([(rows - both.mean(axis=0)) / both.var(axis=0).mean() ** 0.5, np.ones(len(rows))])

    augmented = FA(Ridge(alpha=2), Xt=design(xf), yt=values[1], verbose=0).fit(design(xs), values[0])
    classifier = FA(LogisticRegression(C=0.5, tol=1e-9, max_iter=1000), Xt=design(xf), yt=labels[1], verbose=0)
    classifier.fit(design(xs), labels[0])
    return {
        "tradaboost-r2": TrAdaBoostR2(ridge(both), Xt=xf, yt=values[1], verbose=0)
        .fit(xs, values[0])
        .predict(xt)
        .ravel(),
        "tradaboost": votes.max(axis=1),
        "augment-values": augmented.predict(design(xt)).ravel(),
        "augment": classifier.estimator_.predict_proba(classifier.transform(design(xt))).max(axis=1),
    }


def main() -> None:
    source = domain(80, 0, [1, 1, 1, 1], 0)
    few, target = (domain(rows, 0.5, [0.6, 1.3, 0.8, 0.5], 1) for rows in (15, 30))
    plain = source[FEATURES].to_numpy(), source["value"].to_numpy(), target[FEATURES].to_numpy()
    expected = pd.DataFrame(weighting(*plain) | di_pls(*plain) | with_labels(source, few, plain[2])).round(6)
    for name, table in {"source": source, "few": few, "target": target, "expected": expected}.items():
        table.to_csv(Path(__file__).with_name(f"{name}.csv"), index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
