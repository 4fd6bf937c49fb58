"""A user's own estimators in an experiment."""

import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skada
import transom
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import ROOT

DIGITS = "seeds = [0, 1]\nbaseline = '1nn'\n[data.digits]\ndomains = { s = 'uci-digits.csv', t = 'mnist-digits.csv' }\n"


@pytest.fixture
def digits(tmp_path: Path) -> Path:
    for name in ["uci-digits.csv", "mnist-digits.csv"]:
        pd.read_csv(ROOT / "data" / name).sample(200, random_state=0).to_csv(tmp_path / name, index=False)
    (tmp_path / "digits.toml").write_text(DIGITS + "tasks = ['s-t']")
    return tmp_path / "digits.toml"


def parts(file: Path) -> tuple[np.ndarray, np.ndarray]:
    frame = pd.read_csv(file)
    return frame.drop(columns="label").to_numpy(float), frame["label"].to_numpy()


class Spy(BaseEstimator):
    """Keeps what it is given."""

    seen: list[tuple[np.ndarray, ...]] = []

    def fit(self, X: np.ndarray, y: np.ndarray, sample_domain: np.ndarray) -> "Spy":
        self.seen.append((X, y, sample_domain))
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.zeros(len(X))


def test_estimators_score_as_they_do_by_hand(digits: Path, tmp_path: Path) -> None:
    (X, y), (X_target, y_target) = parts(tmp_path / "uci-digits.csv"), parts(tmp_path / "mnist-digits.csv")
    plain = make_pipeline(StandardScaler(), LogisticRegression())
    coral = skada.CORAL(base_estimator=LogisticRegression(max_iter=1000))
    outside = {"plain": plain, "coral": coral, "trees": ExtraTreesClassifier(5), "own": transom.JDA()}
    table = transom.run(digits, outside=outside, methods=["jda"], out=tmp_path / "out")
    accuracy = table.groupby("method")["accuracy"].agg(list)

    assert accuracy["plain"][0] == pytest.approx(plain.fit(X, y).score(X_target, y_target))
    coral.fit(np.vstack([X, X_target]), np.r_[y, np.full(200, -1)], sample_domain=np.repeat([1, -2], 200))
    assert accuracy["coral"][0] == pytest.approx(np.mean(coral.predict(X_target) == y_target))
    by_seed = [ExtraTreesClassifier(5, random_state=seed).fit(X, y).score(X_target, y_target) for seed in (0, 1)]
    assert accuracy["trees"] == pytest.approx(by_seed)
    assert accuracy["own"][0] == accuracy["jda"][0]
    report = transom.report(tmp_path / "out")
    assert "coral" in report.text and ">trees<" in (report.html or "") and table["fit_seconds"].gt(0).all()

    with ProcessPoolExecutor(1) as executor:
        apart = transom.run(digits, outside=outside, methods=["jda"], executor=executor)
    assert apart["accuracy"].tolist() == table["accuracy"].tolist()


def test_an_estimator_sees_no_label_of_the_target(digits: Path, tmp_path: Path) -> None:
    Spy.seen.clear()
    transom.run(digits, outside={"spy": Spy()}, out=tmp_path / "out")
    target = pd.read_csv(tmp_path / "mnist-digits.csv")
    target.assign(label=np.roll(target["label"], 1)).to_csv(tmp_path / "mnist-digits.csv", index=False)
    for _ in range(2):
        transom.run(digits, outside={"spy": Spy()}, out=tmp_path / "out")
    first, *later = Spy.seen
    assert len(later) == 2 and all(np.array_equal(a, b) for a, b in zip(first, later[0], strict=True))
    assert first[1][first[2] < 0].tolist() == [-1] * 200


def test_a_regressor_gets_the_other_domains_apart_and_their_weights(tmp_path: Path) -> None:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"site": np.repeat(list("abc"), 40), "x": rng.normal(size=120), "w": rng.uniform(1, 9, 120)})
    frame.assign(y=2 * frame["x"] + rng.normal(size=120)).to_csv(tmp_path / "all.csv", index=False)
    experiment, frame = tmp_path / "sites.toml", pd.read_csv(tmp_path / "all.csv")
    experiment.write_text("[data.sites]\nleave_one_out = 'all.csv'\ndomain = 'site'\nlabel = 'y'\nignore = ['w']")
    Spy.seen.clear()
    transom.run(experiment, outside={"spy": Spy()}, tasks=["sites-b"])
    [(X, y, domains)] = Spy.seen
    assert X.shape == (120, 1) and domains.tolist() == [1] * 40 + [2] * 40 + [-2] * 40 and np.isnan(y[80:]).all()

    experiment.write_text(experiment.read_text().replace("ignore = ['w']", "weight = 'w'"))
    table = transom.run(
        experiment, outside={"line": make_pipeline(StandardScaler(), LinearRegression())}, tasks=["sites-b"]
    )
    source, target = frame.query("site != 'b'"), frame.query("site == 'b'")
    line = LinearRegression().fit(source[["x"]], source["y"], sample_weight=source["w"])
    assert table["rmse"].iloc[-1] == pytest.approx(np.sqrt(np.mean((line.predict(target[["x"]]) - target["y"]) ** 2)))


def test_a_failing_estimator_is_recorded_and_a_mistake_is_refused(digits: Path) -> None:
    with pytest.warns(transom.Notice) as notices:
        table = transom.run(digits, outside={"broken": LogisticRegression(C=-1), "line": LinearRegression()})
    told = " ".join(str(notice.message) for notice in notices)
    assert "broken on s-t: InvalidParameterError" in told and "must give the classes" in told
    assert table.dropna(subset="accuracy")["method"].tolist() == ["1nn"]
    for outside, cause in [({"class": LogisticRegression}, "an instance"), ({"1nn": Spy()}, "cannot name another")]:
        with pytest.raises(ValueError, match=cause):
            transom.run(digits, outside=outside)


def test_saved_predictions_come_back_as_a_method(digits: Path, tmp_path: Path) -> None:
    out = tmp_path / "out"
    with ProcessPoolExecutor(1) as executor:
        first = transom.run(digits, out=out, save_predictions=True, executor=executor)
    shutil.copy(out / first["predictions"][0], tmp_path / "s-t.csv")
    again = transom.run(digits, outside={"again": tmp_path / "{task}.csv"}, assess=True)
    assert again["accuracy"].tolist() == [first["accuracy"][0]] * 2 and again["expected"].nunique() == 1
