import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from relatum import RelatumError
from relatum.storage.cache import cached, entries, in_use, lookup
from relatum.storage.safe_writes import atomic

pytestmark = pytest.mark.usefixtures("empty_cache")


class Builder:
    calls = 0

    def __call__(self, folder):
        self.calls += 1
        time.sleep(0.02)
        (folder / "data").write_text("whole")


def test_rivals_build_an_entry_once_and_another_key_again():
    build = Builder()
    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(lambda _: cached("stage", {"a": 1}, build, ""), range(4)))
    assert (len(folders), build.calls) == (1, 1)
    assert cached("stage", {"a": 2}, build, "") not in folders


@pytest.mark.parametrize("name", ["data", "entry.json"])
def test_a_truncated_entry_is_built_again(name):
    build = Builder()
    (cached("stage", {}, build, "") / name).write_text("wh")
    assert (cached("stage", {}, build, "") / "data").read_text() == "whole"
    assert build.calls == 2


@pytest.mark.parametrize(("resumable", "left"), [(True, ["first"]), (False, [])])
def test_what_an_interrupted_build_leaves(resumable, left):
    def fail(folder):
        (folder / "first").touch()
        with atomic(folder / "second") as temporary:
            temporary.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("stage", {}, fail, "", resumable)
    found = []
    cached("stage", {}, lambda folder: found.extend(p.name for p in folder.iterdir()), "", resumable)
    assert found == left


def test_pruning_spares_other_files_and_entries_being_built(empty_cache, command):
    done = cached("stage", {}, Builder(), "finished")
    (empty_cache / "mine" / "notes").mkdir(parents=True)
    assert "finished" in command("cache", "list").ok().out
    command("cache", "prune").ok()
    assert done.exists()
    busy = cached("stage", {"b": 1}, lambda _: command("cache", "prune", "--all").ok(), "busy")
    assert [entry.folder for entry in entries()] == [busy]
    assert (empty_cache / "mine" / "notes").exists()


def test_entries_that_a_run_uses_outlive_a_prune_from_another_process():
    used, idle = (cached("stage", {"n": n}, Builder(), "") for n in range(2))
    with in_use():
        assert lookup("stage", {"n": 0}) == used
        built = cached("stage", {"n": 2}, Builder(), "")
        subprocess.run([sys.executable, "-m", "relatum", "cache", "prune", "--all"], check=True)
        assert (used.exists(), built.exists(), idle.exists()) == (True, True, False)
    assert [entry.remove() for entry in entries()] == [True, True]


def test_a_cache_that_cannot_be_written_is_read_and_otherwise_named(monkeypatch):
    done = cached("stage", {}, Builder(), "")

    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(FileLock, "acquire", refuse)
    assert cached("stage", {}, None, "") == done
    with pytest.raises(RelatumError, match=r"Permission denied.*RELATUM_CACHE"):
        cached("stage", {"new": 1}, Builder(), "")
