"""Python beside the command line: the same predictions, model files, rules and messages."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import transom
from numpy.testing import assert_allclose, assert_array_equal
from support import FILES, ROOT, command, digits, every_method, predictions, read_pair, small

SMALL = ["--source", FILES / "source.csv", "--target", FILES / "target.csv"]


def assert_agree(model: transom.Estimator, rows: Any, printed: pd.DataFrame) -> None:
    assert_array_equal(model.predict(rows), printed["prediction"])
    assert_allclose(model.predict_proba(rows).max(axis=1), printed["confidence"], atol=1e-4)


@every_method
def test_predictions_and_model_files_are_the_same_both_ways(method: str, tmp_path: Path) -> None:
    pair, theirs, ours = digits(), tmp_path / "command.model", tmp_path / "python.model"
    source, target = ROOT / "data" / "uci-digits.csv", ROOT / "data" / "mnist-digits.csv"
    printed = predictions("adapt", "--source", source, "--target", target, "--method", method, "--save", theirs)
    model = pair.fit(transom.methods()[method]())
    assert_agree(model, pair.Xt, printed)

    loaded = transom.load(theirs)
    assert type(loaded) is type(model)
    assert_array_equal(loaded.predict_proba(pair.Xt), model.predict_proba(pair.Xt))
    model.save(ours)
    assert predictions("predict", ours, target).equals(printed)


def test_settings_steps_and_seed_reach_the_engine_and_come_back(tmp_path: Path) -> None:
    options = ["--set", "lambda=2", "--set", "kernel=rbf", "--set", "landmarks=9", "--preprocess", "l1,zscore"]
    printed = predictions("adapt", *SMALL, "--method", "jda", *options, "--seed", 5, "--save", tmp_path / "m")
    model = transom.JDA(lambda_=2, kernel="rbf", landmarks=9, preprocess=["l1", "zscore"], random_state=5)
    assert_agree(small().fit(model), small().Xt, printed)
    assert transom.load(tmp_path / "m").get_params() == model.get_params() | {"preprocess": "l1,zscore"}


def test_an_untidy_frame_is_read_as_its_file_is(tmp_path: Path) -> None:
    files = tmp_path / "source.csv", tmp_path / "target.csv"
    for file in files:
        frame = pd.read_csv(FILES / file.name)
        frame.assign(
            user_id=frame.index * 7,
            site=np.array(["north", " north ", "south", "?", None])[frame["width"] % 5],
            heavy=frame["mass"] > 70,
            day=pd.date_range("2020-01-01", periods=len(frame)),
            depth=frame["depth"].where(frame.index % 9 > 0),
            label=np.array(["", "cat", "Ærø", "ant"])[frame["label"]],
        ).to_csv(file, index=False)
    printed = predictions("adapt", "--source", files[0], "--target", files[1], "--method", "jda")
    pair = read_pair(*files)
    for frame in pair.Xs, pair.Xt:
        frame["day"], frame["site"] = pd.to_datetime(frame["day"]), frame["site"].astype("category")
    model = pair.fit(transom.JDA())
    assert_agree(model, pair.Xt, printed)
    assert "X: left out as an index or id: column 'user_id'" in model.notices_


@pytest.mark.parametrize(
    ("spelled", "classes"),
    [("10 9 -1", [-1, 9, 10]), ("+1 -1 0", [-1, 0, 1]), ("1.0 2.5 3", [1.0, 2.5, 3.0]), ("01 2 3", ["01", "2", "3"])],
)
def test_a_loaded_model_has_numbers_for_labels_where_no_spelling_is_lost(
    spelled: str, classes: list[object], tmp_path: Path
) -> None:
    Xs, ys, Xt, _ = small()
    transom.NearestNeighbor().fit(Xs, np.array(spelled.split())[ys - 1], X_target=Xt).save(tmp_path / "m")
    assert_array_equal(transom.load(tmp_path / "m").classes_, np.array(classes), strict=True)


@pytest.mark.parametrize(
    ("parameters", "options", "spoil"),
    [
        ({"dim": 0}, ["--set", "dim=0"], {}),
        ({"kernel": "rfb"}, ["--set", "kernel=rfb"], {}),
        ({"preprocess": "zcore"}, ["--preprocess", "zcore"], {}),
        ({}, [], {"mass": np.inf}),
    ],
)
def test_errors_have_the_same_message(
    parameters: dict[str, Any], options: list[str], spoil: dict[str, float], tmp_path: Path
) -> None:
    (Xs, ys, Xt, _), file = small(), tmp_path / "target.csv"
    Xt.assign(**spoil).to_csv(file, index=False)
    printed = command("adapt", *SMALL[:3], file, "--method", "jda", *options, status=2).stderr
    with pytest.raises(ValueError) as raised:
        transom.JDA(**parameters).fit(Xs, ys, X_target=Xt.assign(**spoil))
    assert printed.replace(str(file), "X_target") == f"error: {raised.value}\n"


def test_a_damaged_model_is_refused(tmp_path: Path) -> None:
    file = tmp_path / "m"
    small().fit(transom.JDA()).save(file)
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(ValueError, match="the model is cut off"):
        transom.load(file)


def test_rules_and_explanations_are_the_same(tmp_path: Path) -> None:
    pair, file = small(), tmp_path / "m"
    model = pair.fit(transom.FIMR(rules=3))
    model.save(file)
    explain = ["--explain", FILES / "target.csv", "--row", "5"]
    for report, options in (model.rule_base(), []), (model.explain(pair.Xt, 4), explain):
        assert f"{report}\n" == command("rules", file, *options).stdout
        assert report.data == json.loads(command("rules", file, *options, "--json").stdout)
    assert len(model.rule_base().data["rules"]) == 3
    with pytest.raises(ValueError, match="rules"):
        pair.fit(transom.JDA()).rule_base()


def test_a_report_shows_in_a_notebook_and_keeps_text_as_text(tmp_path: Path) -> None:
    Xs, ys, Xt, yt = small()
    names = np.array(["", '"><script>', "b", "c"])
    report = transom.JDA().report(Xs, names[ys], X_target=Xt, y_target=names[yt])
    assert report.data["accuracy"] == transom.JDA().fit(Xs, ys, X_target=Xt).score(Xt, yt)
    shown = report._repr_html_()
    assert shown is not None and shown.count("<") == 2 and "&lt;svg" in shown and "&lt;script" not in shown
    report.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == report.html


def test_the_command_does_not_wait_for_other_packages() -> None:
    script = "import sys, transom.__main__; assert not {'numpy', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.skipif("dann" not in transom.methods(), reason="needs a build with the deep feature")
def test_a_deep_method_gives_the_same_predictions() -> None:
    printed = predictions("adapt", *SMALL, "--method", "dann", "--set", "epochs=5")
    assert_agree(small().fit(transom.methods()["dann"]().set_params(epochs=5)), small().Xt, printed)
