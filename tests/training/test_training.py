import subprocess
import sys

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from relatum.training.data import Steps
from relatum.training.row_adam import RowAdam


class Numbers(list):
    def batch(self, items, epoch, random):
        return items.tolist()


@given(st.integers(1, 30), st.integers(1, 8), st.integers(1, 3))
def test_ranks_take_equal_steps_and_each_item_once(size, batch_size, ranks):
    epochs = [list(Steps(Numbers(range(size)), batch_size, 0, 0, rank, ranks)) for rank in range(ranks)]
    assert sorted(item for steps in epochs for step in steps if step.share for item in step.batch) == list(range(size))
    for parts in zip(*epochs, strict=True):
        assert sum(part.share for part in parts) == pytest.approx(ranks)


@pytest.mark.parametrize("sparse", [True, False])
def test_row_adam_is_sparse_adam(sparse):
    torch.manual_seed(0)
    start = torch.randn(6, 3)
    tables = [torch.nn.Embedding.from_pretrained(start.clone(), freeze=False, sparse=s) for s in (sparse, True)]
    optimizers = (
        RowAdam([{"params": [tables[0].weight], "rows": True}], 0.1),
        torch.optim.SparseAdam(tables[1].parameters(), 0.1),
    )
    for rows in ([0, 1, 1], [2], [1, 5]):
        for table, optimizer in zip(tables, optimizers, strict=True):
            optimizer.zero_grad()
            table(torch.tensor(rows)).sin().sum().backward()
            optimizer.step()
    torch.testing.assert_close(tables[0].weight, tables[1].weight)


def test_lightning_modules_import_on_a_bare_host():
    modules = (
        "relatum.patterns.skipgram, relatum.pairs.training, relatum.sentences.recipes.ranking, "
        "relatum.training.finetuning, relatum.patterns.distillation.student"
    )
    code = f"import sys, {modules}; print(*{{'spacy', 'duckdb', 'hydra', 'wandb'}} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split() == []
