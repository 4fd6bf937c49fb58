"""The time that `--report` adds to a fit, beside scikit-learn's PCA and t-SNE on samples of the same size.

The peer only computes the four embeddings. transom also draws every plot and writes the page.
"""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import PROGRAM, ROOT, Row, data_folder, timed
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

ROWS_PER_DOMAIN = 600
SAME_SETTINGS = {"perplexity": 20, "max_iter": 400, "angle": 0.7}


def transom(*arguments: object) -> None:
    subprocess.run([PROGRAM, *map(str, arguments)], check=True, capture_output=True)


def sample(model: Path, source: Path, target: Path) -> np.ndarray:
    """Rows of both domains, as the model transforms them."""
    parts, out = [], model.with_suffix(".npy")
    for domain, file in [("source", source), ("target", target)]:
        transom("transform", model, file, "--domain", domain, "--out", out)
        parts.append(np.random.default_rng(0).permutation(np.load(out))[:ROWS_PER_DOMAIN])
    return np.vstack(parts)


def embed(samples: list[np.ndarray], settings: dict[str, Any]) -> None:
    for rows in samples:
        PCA(2).fit_transform(rows)
        TSNE(**settings).fit_transform(rows)


def compare(name: str, source: Path, target: Path, folder: Path) -> Iterator[Row]:
    adapt = partial(transom, "adapt", "--source", source, "--target", target, "--method")
    adapt("1nn", "--save", folder / "before")
    fit = partial(adapt, "fimr", "--save", folder / "after")
    seconds = timed(partial(fit, "--report", folder / "page.html")) - timed(fit)
    samples = [sample(folder / stage, source, target) for stage in ["before", "after"]]
    for note, settings in [("the same t-SNE settings", SAME_SETTINGS), ("the peer's default settings", {})]:
        yield Row(f"report, {name}", seconds, "scikit-learn", timed(partial(embed, samples, settings)), note)


def run() -> Iterator[Row]:
    surf = data_folder() / "office-caltech"
    pairs = {
        "demo pair": (ROOT / "data" / "uci-digits.csv", ROOT / "data" / "mnist-digits.csv"),
        "C-A": (surf / "Caltech10_SURF_L10.mat", surf / "amazon_SURF_L10.mat"),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, (source, target) in pairs.items():
            yield from compare(name, source, target, Path(folder))
