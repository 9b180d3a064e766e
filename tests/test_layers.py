"""Imports point one way."""

import ast
from pathlib import Path

import relatum

LAYERS = {
    "storage": 1,
    "language": 2,
    "corpus": 2,
    "training": 3,
    "vectors": 3,
    "patterns": 4,
    "pairs": 4,
    "sentences": 5,
    "app": 6,
}
ONLY_IN_APP = ("hydra", "omegaconf", "wandb")


def test_no_package_imports_one_beside_or_above_it():
    root = Path(relatum.__file__).parent
    for path in root.glob("*/**/*.py"):
        package = path.relative_to(root).parts[0]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                top, second, *_ = f"{getattr(node, 'module', '')}.{node.names[0].name}.".lstrip(".").split(".")
                assert package == "app" or top not in ONLY_IN_APP, f"{path} imports {top}"
                if top == "relatum" and second != package:
                    assert LAYERS.get(second, 0) < LAYERS[package], f"{path} imports {second}"
