"""Rules and explanations for any model."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import transom
from support import ROOT, command

SOURCE, TARGET = (ROOT / "data" / f"penguins-{name}.csv" for name in ("adelie", "gentoo"))


@pytest.mark.parametrize("label", ["sex", "body_mass_g"])
def test_the_docs_formulas_give_the_fidelity_and_the_command_agrees(label: str, tmp_path: Path) -> None:
    command("adapt", "--source", SOURCE, "--target", TARGET, "--label", label, "--save", tmp_path / "m")
    model, rows = transom.load(tmp_path / "m"), pd.read_csv(TARGET).drop(columns=label).dropna(how="all")
    rows.to_csv(file := tmp_path / "rows.csv", index=False)
    rules, why = model.rule_base(rows), model.explain(rows[:3], 2, reference=rows)
    assert rules.data == json.loads(command("rules", tmp_path / "m", "--data", file, "--json").stdout)
    assert why.data == json.loads(command("rules", tmp_path / "m", "--explain", file, "--row", "3", "--json").stdout)
    assert "THEN" in rules.text and "<svg" in rules.html

    docs = {}
    exec(
        re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "rules.md").read_text(encoding="utf-8"), re.DOTALL)[0], docs
    )
    records = rows.astype(object).where(rows.notna(), None).to_dict("records")
    answers, predicted = np.array([docs["answer"](rules.data, row) for row in records]), model.predict(rows)
    if label == "sex":
        assert np.mean(answers == predicted) == pytest.approx(rules.data["fidelity"])
    else:
        assert np.mean((answers - predicted) ** 2) ** 0.5 == pytest.approx(rules.data["rmse"])
