import shutil

import pytest

import relatum
from tests.graph.documents import DOCUMENTS, write


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    write(folder / "docs", DOCUMENTS)
    relatum.build_graph(folder / "docs", folder / "kb.relatum", rerank="none")
    return folder


@pytest.fixture
def graph(built, tmp_path):
    """A copy, beside a copy of its documents."""
    shutil.copytree(built, tmp_path, dirs_exist_ok=True)
    return relatum.open_graph(tmp_path / "kb.relatum")
