"""Models that give Tutelage and a peer the same work: one tree, or boosted trees of one size."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from .tables import scratch_file


def as_model_file(tree: DecisionTreeClassifier, columns: list[str]) -> Path:
    inner = tree.tree_

    def node(at: int) -> dict[str, Any]:
        weights = inner.value[at, 0] * inner.weighted_n_node_samples[at]
        stored: dict[str, Any] = {
            "weights": [[int(c), weights[c]] for c in np.flatnonzero(weights)]
        }
        if inner.children_left[at] >= 0:
            test = {"at_most": inner.threshold[at]}
            stored["split"] = {
                "column": int(inner.feature[at]),
                "test": test,
                "unknowns": 0,
            }
            stored["children"] = [
                int(inner.children_left[at]),
                int(inner.children_right[at]),
            ]
        return stored

    model = {
        "format": "tutelage-model",
        "version": 1,
        "target": "class",
        "classes": [str(name) for name in tree.classes_],
        "columns": [{"kind": "number", "name": name, "quantiles": []} for name in columns],
        "model": {"tree": {"nodes": [node(at) for at in range(inner.node_count)]}},
    }
    path = scratch_file(".json")
    path.write_text(json.dumps(model))
    return path


def boosted_size(model: Path) -> tuple[int, int]:
    """The number of trees in a boosted model's file, and their mean number of leaves."""
    trees = json.loads(model.read_text())["model"]["boosted"]["trees"]
    leaves = sum(fork is None for tree in trees for _, fork in tree["nodes"])
    return len(trees), round(leaves / len(trees))
