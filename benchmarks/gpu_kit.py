"""Pack what a GPU machine without a network lacks, to run the GPU tests, a job of each grain and `benchmarks.gpu`.

    python -m benchmarks.gpu_kit CORPUS FOLDER [--python 3.12] [--present PACKAGES]

PACKAGES is what `pip list --format freeze` prints there; those are left out. FOLDER gets one archive in parts of 40 MB.
In a checkout on that machine:

    mkdir -p /tmp/kit && cat FOLDER/kit.* | tar -xJ -C /tmp/kit && sh /tmp/kit/run.sh [tests] [train] [benchmark]

The backbones travel as their shapes and get random weights, so their timings count and their scores do not.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from packaging.utils import canonicalize_name
from transformers import AutoConfig, AutoTokenizer

from relatum.annotation.pipelines import DEFAULT_PIPELINE, find_pipeline
from relatum.annotation.wordnet import find_database
from relatum.backbones.entailment import DEFAULT_MODEL
from relatum.storage.benchmarks import benchmark_file
from relatum.storage.text_files import read_lines

LINES = 20_000
UNNEEDED = ("nvidia", "cuda", "triton", "openvino")  # a GPU machine has its own, or no use for them
SCRIPT = """set -u
KIT=$(dirname "$0")
export PYTHONPATH="$PWD/src:$KIT/site" RELATUM_DATA="$KIT/data" WNSEARCHDIR="$KIT/wordnet" PYTHONUNBUFFERED=1
export WANDB_MODE=offline WANDB_ERROR_REPORTING=false HF_HUB_OFFLINE=1
test -f "$KIT/backbone/model.safetensors" || python3 -c "import sys, transformers as t
t.AutoModel.from_config(t.AutoConfig.from_pretrained(sys.argv[1])).save_pretrained(sys.argv[1])" "$KIT/backbone"
failed=0
for part in ${*:-tests train benchmark}; do
  case $part in
    tests) python3 -m pytest -q --tb=short -n 4 -k "gpu or several_ranks or test_backbones" || failed=1 ;;
    train) for job in "model=gac dim=100" "model=lexnet data=bless" "model=marker model.backbone.name=$KIT/backbone"; do
        python3 train.py $job trainer=gpu trainer.max_steps=100 corpus.path="$KIT/corpus.txt" corpus.parse=true \\
          vectors=word2vec vectors.epochs=1 || failed=1
      done ;;
    benchmark) python3 -m benchmarks.gpu "$KIT/corpus.txt" model.backbone.name="$KIT/backbone" || failed=1 ;;
  esac
done
exit $failed
"""


def install(site: Path, python: str, present: set[str]) -> None:
    uv = [sys.executable, "-m", "uv", "pip", "--quiet", "--system-certs"]
    target = ["--python-version", python, "--python-platform", "x86_64-manylinux_2_28"]
    resolve = ["compile", "pyproject.toml", "--extra", "dask", "--constraint", "constraints.txt", "--no-annotate"]
    pins = subprocess.check_output([*uv, *resolve, "--no-header", *target], text=True).split()
    wanted = [pin for pin in pins if pin.split("==")[0] not in present and not pin.startswith(UNNEEDED)]
    subprocess.run([*uv, "install", "--no-deps", "--target", site, *target, *wanted], check=True)
    (record := site / "relatum-0.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: relatum\nVersion: 0\n")
    shutil.copytree(find_pipeline(DEFAULT_PIPELINE), site / DEFAULT_PIPELINE)
    (site / DEFAULT_PIPELINE / "__init__.py").touch()


def add_inputs(kit: Path, corpus: Path) -> None:
    (kit / "corpus.txt").write_text("".join(islice(read_lines(corpus), LINES)), "utf-8")
    shutil.copytree(find_database(), kit / "wordnet")
    for name, file in (
        ("bless", "train.tsv"),
        ("semeval2010", "TRAIN_FILE.TXT"),
        ("relpatsim", "annotationResult.txt"),
    ):
        shutil.copytree(benchmark_file(name, file).parent, kit / "data" / name)
    for part in (AutoConfig, AutoTokenizer):
        part.from_pretrained(DEFAULT_MODEL).save_pretrained(kit / "backbone")
    (kit / "run.sh").write_text(SCRIPT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--python", default="3.12")
    parser.add_argument("--present", type=Path)
    given = parser.parse_args()
    present = re.findall(r"^[\w.-]+", given.present.read_text(), re.MULTILINE) if given.present else ["torch"]
    given.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as kit:
        add_inputs(Path(kit), given.corpus)
        install(Path(kit, "site"), given.python, set(map(canonicalize_name, present)))
        with subprocess.Popen(["tar", "-I", "xz -T0 -3", "-cC", kit, "."], stdout=subprocess.PIPE) as archive:
            subprocess.run(["split", "-db", "40M", "-", given.folder / "kit."], stdin=archive.stdout, check=True)


if __name__ == "__main__":
    main()
