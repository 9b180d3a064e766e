"""What a pair model has learnt, and where it beats another (section 6 of Shwartz and Dagan)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy import stats

from relatum.pairs.inputs import path_tree
from relatum.pairs.model import PairModel
from relatum.pairs.terms import Pair

RARE = 50  # sentences of the corpus
CANDIDATE_PATHS = 3000


@torch.no_grad()
def top_paths(model: PairModel, per_relation: int = 5) -> list[dict[str, Any]]:
    """Of the paths in the most bags, those that alone, with no word vectors, most favour each relation."""
    bags, node_rows = model.bags, model.node_rows
    uses = np.bincount(bags.path, minlength=len(bags.paths))
    common = np.argsort(-uses, kind="stable")[: min(CANDIDATE_PATHS, max(50, int((uses >= 5).sum())))]
    network, tree = model.network.eval(), path_tree(bags.paths[common])
    paths = network.paths(torch.from_numpy(node_rows[tree.symbols.numpy()]), tree)
    words = torch.zeros(len(paths), 2, model.settings["dim"]) if network.architecture.words else None
    chances = network.classifier(network.features(words, paths)).log_softmax(dim=1).numpy()
    rows = []
    for number, label in enumerate(model.labels):
        glossed: dict[str, int] = {}
        for path in common[np.argsort(-chances[:, number])].tolist():
            glossed.setdefault(bags.gloss(path), path)
            if len(glossed) == per_relation:
                break
        rows += [
            {"relation": label, "reads": g, "pairs": int(uses[p]), "path": bags.spell(p)} for g, p in glossed.items()
        ]
    return rows


def compare(
    model: PairModel,
    rival: PairModel,
    pairs: Sequence[Pair],
    gold: Sequence[str],
    ours: Sequence[str],
    theirs: Sequence[str],
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A paired t-test on which pairs each gets right, and the pairs that `model` fixes.

    An error counts as lexical memorisation when the rival gave the label that x or y most often has
    in that place in its training data.
    """
    right, rival_right = (np.array(given) == np.array(gold) for given in (ours, theirs))
    seen: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    counts: dict[str, int] = {}
    for row in (*(rival_rows := rival.saved.examples()), *model.saved.examples()):
        counts |= {term: n for term, n in zip(row["item"], row["frequencies"], strict=True) if n is not None}
    for row in rival_rows:
        for slot in enumerate(row["item"]) if row["split"] == "train" else ():
            seen[slot][row["label"]] += 1
    fixed: list[dict[str, Any]] = []
    for place in np.flatnonzero(right & ~rival_right).tolist():
        pair = pairs[place]
        fixed.append(
            {"x": pair[0], "y": pair[1], "gold": gold[place], "rival": theirs[place]}
            | {"memorised": any(seen[s].most_common(1)[0][0] == theirs[place] for s in enumerate(pair) if s in seen)}
            | {"rare": any(counts.get(term, RARE) < RARE for term in pair)}
        )
    differences = right.astype(int) - rival_right
    if differences.std():
        p_value = float(stats.ttest_1samp(differences, 0).pvalue)
    else:
        p_value = float(len(differences) < 2 or not differences[0])
    figures = {
        "p_value": p_value,
        "fixed": len(fixed),
        "broken": int((rival_right & ~right).sum()),
        "fixed_share_memorised": sum(row["memorised"] for row in fixed) / max(1, len(fixed)),
        "fixed_share_rare": sum(row["rare"] for row in fixed) / max(1, len(fixed)),
    }
    return figures, fixed
