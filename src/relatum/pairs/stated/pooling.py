"""From single statements to links: acronyms become their long forms, and evidence adds up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from relatum.annotation.plurals import singular_of
from relatum.pairs.stated.finding import Definition, Statement
from relatum.pairs.stated.judge import probability
from relatum.pairs.stated.lexicon import INVARIANT
from relatum.records import Link, together

MAX_EVIDENCE = 5


def spelt_out(found: Iterable[Statement | Definition]) -> Iterator[Statement]:
    """An acronym means what its document last defined it as or, before any definition, what it first does."""
    found = list(found)
    meanings = {(item.document, item.short): item.long for item in reversed(found) if isinstance(item, Definition)}
    for item in found:
        if isinstance(item, Definition):
            meanings[item.document, item.short] = item.long
            continue
        x, y = (as_term(meanings.get((item.evidence.document, term))) or term for term in (item.x, item.y))
        if x.lower() != y.lower():
            yield item._replace(x=x, y=y)


def as_term(long: str | None) -> str | None:
    if not long:
        return None
    before, space, word = long.rpartition(" ")
    is_plural = word.islower() and word not in INVARIANT and word.endswith("s")
    return before + space + (singular_of(word, "") if is_plural else word)


def pooled(statements: Iterable[Statement], weights: Mapping[str, float]) -> list[Link]:
    """One link for all that differ only in letter case. Each term keeps its commonest spelling."""
    spellings, said = defaultdict[str, Counter[str]](Counter), defaultdict[tuple[str, str, str], list[Statement]](list)
    for statement in statements:
        for term in (statement.x, statement.y):
            spellings[term.lower()][term] += 1
        said[statement.x.lower(), statement.relation, statement.y.lower()].append(statement)
    spelt = {key: max(forms, key=lambda form: (forms[form], form)) for key, forms in spellings.items()}
    links = []
    for (x, relation, y), own in said.items():
        ranked = sorted(((probability(s.traits, weights), s.evidence) for s in own), key=lambda pair: -pair[0])
        by_sentence = {evidence.sentence: (chance, evidence) for chance, evidence in reversed(ranked)}
        (best, quoted), *others = sorted(by_sentence.values(), key=lambda pair: -pair[0])
        others = [(chance, evidence) for chance, evidence in others if chance > 0.5]
        evidence = [quoted, *(evidence for _, evidence in others)][:MAX_EVIDENCE]
        links.append(Link(spelt[x], relation, spelt[y], together([best, *(chance for chance, _ in others)]), evidence))
    return links
