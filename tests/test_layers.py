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


def imports(path):
    """The first two parts of each imported name."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            yield f"{getattr(node, 'module', '')}.{alias.name}.".lstrip(".").split(".")[:2]


def test_no_package_imports_one_beside_or_above_it():
    """The modules outside the packages serve them all, so they stand just above storage."""
    root = Path(relatum.__file__).parent
    for path in set(root.rglob("*.py")) - set(root.glob("__*__.py")):
        package = path.relative_to(root).parts[0]
        for top, second in imports(path):
            assert package == "app" or top not in ONLY_IN_APP, f"{path} imports {top}"
            if top == "relatum" and second != package:
                assert LAYERS.get(second, 0) < LAYERS.get(package, 2), f"{path} imports {second}"
