"""The files of docs/extending.md, added to a copy of the source, give a new encoder, format and data set."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_page_on_extending_works_as_written(tmp_path, small, files):
    for folder in ("src", "conf"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", (ROOT / "docs/extending.md").read_text("utf-8"), re.S):
        (tmp_path / name).write_text(text, "utf-8")
    lines = enumerate(files.corpus.read_text().splitlines())
    (tmp_path / "film.srt").write_text("".join(f"{n}\n00:01 --> 00:02\n{line}\n\n" for n, line in lines))
    (tmp_path / "mine").mkdir()
    for split in ("train", "test"):
        shutil.copy(files.pairs, tmp_path / "mine" / f"{split}.tsv")
    code = f"""
import relatum
small = [*{small[1:]}, "corpus=subtitles", "corpus.path=film.srt"]
patterns = relatum.load(relatum.train(*small, "model=blend"))
assert (type(patterns.encoder).__name__, "00:01" in patterns.vectors.index) == ("Blend", False)
assert relatum.load(relatum.train(*small, "model=ds", "data=mine")).labels == ["hyper", "part", "random"]
assert relatum.load(relatum.train(*small, "model=uncalibrated", "data=mine")).settings["temperature"] == 1
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "src"), "RELATUM_DATA": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
