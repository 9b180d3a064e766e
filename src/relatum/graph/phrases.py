"""Which of the facts' phrases are one relation, before any correction."""

import logging
from collections import Counter

from relatum.backbones.tokens import Unavailable
from relatum.graph.store import Connection
from relatum.patterns.clustering import Budget
from relatum.patterns.model import PatternModel
from relatum.patterns.variants import read_phrase
from relatum.storage.model_folder import open_model

log = logging.getLogger(__name__)

# The judge's time goes to the relations that hold most of the facts. The others merge only where that is certain.
BUDGET = Budget(relations=300, proposals=900, questions=2000)


def propose_relations(db: Connection, rerank: str | None) -> bool:
    """Whether the judge that was asked for could be had."""
    model = PatternModel(open_model("builtin:patterns"))
    new = db.execute("SELECT id, text FROM phrase WHERE core IS NULL AND NOT is_label").fetchall()
    readings = ((read_phrase(text, model.lexicon), phrase) for phrase, text in new)
    rows = ((" ".join(reading.core), reading.is_turned, phrase) for reading, phrase in readings)
    db.executemany("UPDATE phrase SET core = ?, is_flipped = ? WHERE id = ?", rows)
    db.execute("""UPDATE phrase SET core = ':' || text, is_flipped = 0, proposed = text, is_proposed_turned = 0
        WHERE is_label""")
    query = "SELECT text, count, id, proposed, is_proposed_turned FROM phrase WHERE NOT is_label"
    found = {row[0]: row[1:] for row in db.execute(query)}
    counts, is_judged = Counter({text: count for text, (count, *_) in found.items()}), True
    try:
        groups = model.groups(counts, None, rerank, BUDGET)
    except Unavailable as error:
        log.warning("%s Phrases are merged only where that is certain, until a later run can load it.", error)
        groups, is_judged = model.groups(counts, None, "none", BUDGET), False
    rank, changed = {group.name: place for place, group in enumerate(groups)}, []
    for group in groups:
        is_turned = bool(group.inverse) and rank[group.inverse] < rank[group.name]
        name = group.inverse if is_turned else group.name
        changed += [(name, is_turned, found[own][1]) for own in group.members if found[own][2:] != (name, is_turned)]
    db.executemany("UPDATE phrase SET proposed = ?, is_proposed_turned = ? WHERE id = ?", changed)
    return is_judged
