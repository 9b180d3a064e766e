"""The examples of the README and the manual, and the wheel from another folder."""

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


def blocks(page):
    return re.findall(r"```(sh|python|console)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def commands(block):
    return block.replace("\\\n", "").splitlines()


def run_pages(pages, folder):
    """With the user's own cache. `make` is left to CI, and `serve`, which never ends, to the page's tests."""
    environment = USER_ENVIRONMENT | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def shell(line):
        is_left = line.startswith(("make", "source", "pip", "relatum serve", "python -m benchmarks"))
        return "" if is_left else run(["bash", "-o", "pipefail", "-c", line], folder, environment)

    printed = []
    for language, block in (block for page in pages for block in blocks(page)):
        if language == "python":
            printed.append(run([sys.executable, "-c", block], folder, environment))
        elif language == "sh":
            printed += map(shell, commands(block))
        else:
            for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
                assert re.sub("─", "", shown).split() == re.sub("─", "", shell(line)).split() or not shown
    return "\n".join(printed)


@pytest.mark.slow
def test_the_readme_runs_on_the_real_sample_and_shows_real_output(tmp_path, benchmarks, wordnet):
    for script in ("train.py", "evaluate.py"):
        shutil.copy(ROOT / script, tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    printed = run_pages(["README.md", "docs/reference.md"], tmp_path)
    assert all(expected in printed for expected in ("spearman", "macro_f1", "hypernym"))


@pytest.mark.slow
def test_the_pages_on_your_own_text_run(tmp_path, files, wordnet):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    pages = [f"docs/{name}.md" for name in ("graph", "facts", "merge-phrases", "taxonomy", "describe")]
    printed = run_pages(pages, tmp_path)
    assert all(expected in printed for expected in ("Orvanna | bought | Keldrith", "inhibits"))


def research_commands():
    pages = (f"docs/{name}.md" for name in ("experiments", "transformers", "scaling", "results"))
    lines = (line for page in pages for _, block in blocks(page) for line in commands(block))
    found = (re.search(r"(train|evaluate)\.py (.*)", line) for line in lines)
    return [(match[1], shlex.split(match[2], comments=True)) for match in found if match]


@pytest.mark.parametrize(("program", "arguments"), research_commands(), ids=str)
def test_each_command_for_researchers_runs_a_job(request, command, small, files, program, arguments):
    """Its first job, for two steps on toy data and one CPU. Clusters have tests of their own."""
    fixture = request.getfixturevalue
    command(program, *(a.split(",")[0] for a in arguments if a != "-m"), "--cfg", "hydra").ok()  # every key exists
    given = dict(a.split(",")[0].split("=") for a in arguments if "=" in a and not a.startswith(("hydra", "trainer")))
    model, task = given.get("model", "gac"), given.get("task", "similarity")
    given = {key: value for key, value in given.items() if key not in ("data", "model.student.teacher")}
    if program == "evaluate":
        run, data = {"pairs": ("pair_run", files.pairs), "semeval": ("pattern_run", files.sentences)}.get(
            task, ("pattern_run", files.rated)
        )
        toy = [f"run={fixture(run)}", f"data.path={data}", "logger=csv"]
        if "jobs" in given:
            command("train", *small, "-m", "model=add,gac", "hydra.sweep.dir=sweep").ok()
            toy.append("run=sweep")
        toy += [f"rerank={fixture('tiny')}"] * ("rerank" in given)
    else:
        toy = [*small, "trainer.max_steps=2"]
        if given.get("experiment") == "shwartz2016" or model.startswith(("lexnet", "fusion")):
            toy.append(f"data.path={files.pairs}")
            given.setdefault("model", "lexnet")
        elif model.startswith(("marker", "ranking")):
            toy += [f"data.path={files.sentences}", *[f"encoder={fixture('pattern_run')}"] * ("encoder" in given)]
        elif "experiment" in given or "model.hold_out" in given:
            toy.append(f"model.hold_out={files.rated}")
        if model.startswith(("fusion", "marker")):
            toy.append(f"model.backbone.name={fixture('tiny')}")
        if model.endswith("student"):
            toy += [f"model.student.name={fixture('tiny_bert')}", "model.student.unlabelled=10"]
        if model == "gac_distilled":
            toy += [f"model.teachers.{teacher}={fixture('tiny')}" for teacher in ("encoder", "entailment")]
    given |= dict(override.split("=") for override in toy)
    command(program, *map("=".join, given.items())).ok()
    assert any(Path("outputs").rglob("metrics.json"))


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
