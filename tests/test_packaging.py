"""What the package promises to pip and to mypy."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def test_each_lower_bound_is_the_series_that_is_tested():
    pinned = dict(
        re.findall(r"^([\w.-]+)==(.*)", (ROOT / "constraints.txt").read_text().lower().replace("_", "-"), re.M)
    )
    required = list(map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]))
    assert required
    for requirement in required:
        (bound,) = (part.version for part in requirement.specifier if part.operator == ">=")
        assert bound.split(".")[:2] == pinned[requirement.name].split(".")[:2], requirement


def test_mypy_finds_no_any_in_the_manuals_examples(tmp_path):
    pages = [ROOT / "README.md", *(page for page in (ROOT / "docs").glob("*.md") if page.name != "extending.md")]
    blocks = [block for page in pages for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)]
    assert len(blocks) > 1
    for number, block in enumerate(blocks):
        (tmp_path / f"example_{number}.py").write_text(block, "utf-8")
    options = ["--disallow-any-expr", "--follow-imports=silent", f"--cache-dir={ROOT / '.mypy_cache'}"]
    done = subprocess.run([sys.executable, "-m", "mypy", *options, tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
