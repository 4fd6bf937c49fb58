"""The manual's Python and the example script run."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT


@pytest.mark.parametrize(("page", "fewest"), [("python.md", 5), ("own-methods.md", 1)])
def test_the_manual(page: str, fewest: int, tmp_path: Path) -> None:
    """Its Python blocks are one script, which runs in a clone."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    assert len(blocks) >= fewest
    for folder in "data", "examples":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "manual.py").write_text("\n".join(blocks), encoding="utf-8")
    subprocess.run([sys.executable, "manual.py"], cwd=tmp_path, check=True)


def test_the_comparison(tmp_path: Path) -> None:
    script = [sys.executable, str(ROOT / "examples" / "compare.py")]
    printed = subprocess.run(script, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    assert all(re.search(rf"^{name} .*\d\.\d", printed, re.MULTILINE) for name in ("transom", "skada", "own"))
