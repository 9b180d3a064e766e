"""The README's commands and code, run as a new user would, and the wheel from another folder."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.conftest import USER_ENVIRONMENT

ROOT = Path(__file__).parents[1]


def run(command, folder, environment):
    result = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert result.returncode == 0, f"{command}\n{result.stderr}"
    return result.stdout


@pytest.mark.slow
def test_every_command_and_example_in_the_readme_runs(tmp_path, benchmarks, wordnet):
    """On the real sample, with the user's own cache. `make` is left to CI, which runs these tests through it."""
    for script in ("train.py", "evaluate.py"):
        shutil.copy(ROOT / script, tmp_path)
    environment = USER_ENVIRONMENT | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = []
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL):
        if language == "python":
            printed.append(run([sys.executable, "-c", block], tmp_path, environment))
        else:
            lines = (line for line in block.splitlines() if shlex.split(line)[0] not in ("make", "source", "pip"))
            printed += [run(["bash", "-o", "pipefail", "-c", line], tmp_path, environment) for line in lines]
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "reference.md").read_text("utf-8"), re.DOTALL):
        printed.append(run([sys.executable, "-c", block], tmp_path, environment))
    for expected in ("spearman", "macro_f1", "canonical", "hypernym"):
        assert any(expected in output for output in printed)


def test_the_wheel_finds_its_configs_from_any_folder(tmp_path, small):
    run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path], ROOT, None)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    run([sys.executable, "-m", "relatum", "train", *small, "model=add", "hydra.run.dir=run"], tmp_path, environment)
    assert (tmp_path / "run" / "model" / "model.json").exists()
    code = "from relatum.app.config import CONFIG_FOLDER; print(CONFIG_FOLDER)"
    assert (
        Path(run([sys.executable, "-c", code], tmp_path, environment).strip()) == tmp_path / "site" / "relatum" / "conf"
    )
